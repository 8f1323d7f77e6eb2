#!/bin/sh
# Builds the checkout that holds the plugin, unless there is a helm-layers already.
set -eu
version() { sh "$HELM_PLUGIN_DIR/run.sh" --version; }

# Helm's plugin folder is a link to the real one.
checkout=$(cd -P "$HELM_PLUGIN_DIR/../.." && pwd)
if ! version >/dev/null 2>&1 && command -v cargo >/dev/null &&
  grep -qs '^name = "helm-layers"' "$checkout/Cargo.toml"; then
  echo "Building helm-layers in $checkout; this takes a few minutes."
  (cd "$checkout" && cargo build --release --locked --target-dir target)
fi
version
