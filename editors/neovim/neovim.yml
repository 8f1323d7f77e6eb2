# Tells selene of Neovim's one global.
base: lua51
globals:
  vim:
    any: true
