#!/bin/sh
# Runs the first helm-layers of these: the plugin's own, the one on PATH, the checkout's build.
# `exec` keeps Helm the parent, whose command line tells whether `-n` was given.
for binary in \
  "$HELM_PLUGIN_DIR/bin/helm-layers" \
  "$(command -v helm-layers)" \
  "$HELM_PLUGIN_DIR/../../target/release/helm-layers"; do
  if [ -f "$binary" ] && [ -x "$binary" ]; then
    exec "$binary" "$@"
  fi
done
cat >&2 <<MESSAGE
error: there is no helm-layers program on PATH or in $HELM_PLUGIN_DIR/bin
help: put it in either place, or run \`cargo install --locked --path .\` in a checkout of helm-layers
MESSAGE
exit 1
