//! Values as text: YAML, JSON, TOML and `--set`.
