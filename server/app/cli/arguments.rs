//! The commands and their flags.

mod without_effect;

use std::path::PathBuf;

use chart::render::manifests::Framing;
use clap::builder::{PossibleValuesParser, TypedValueParser};
use clap::{Arg, ArgAction, Args, Parser, Subcommand, ValueEnum};
use values::Dialect;

/// Which value wins, from which layer, and what it renders to.
#[derive(Parser)]
#[command(name = "helm-layers", version)]
pub struct Cli {
    #[command(subcommand)]
    pub command: Command,
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Command {
    /// Render templates
    #[command(subcommand)]
    Render(Render),
    /// Show a key's effective value and every layer that sets it
    Explain(Explain),
    /// Print a target's effective values as YAML
    Values(Values),
    /// List the targets that were found, with their layers, highest first
    Targets(Shared),
    /// List the images that are deployed, and where each is set
    Images(Images),
    /// Report mistakes in layers, templates and manifests, in every environment
    Check(Check),
    /// Show what a change does to every target, and why
    Diff(Diff),
    /// Show which fields of live objects stay, go or conflict in the next upgrade
    Owners(Owners),
    /// Write a chart's values merged with groups, as atdtool does
    MergeValues(MergeValues),
    /// Write the files of every instance in deploy.yaml, as atdtool does
    Template(Template),
    /// Run the language server on standard input and output
    Serve {
        /// Accepted because editors pass it
        #[arg(long)]
        stdio: bool,
    },
    /// Print the script that gives a shell tab completion for helm-layers
    Completions { shell: clap_complete::Shell },
}

#[derive(Subcommand)]
#[command(defer = true)]
pub enum Render {
    /// Print what a workspace, a chart or one template renders to
    Preview(Preview),
}

#[derive(Args)]
pub struct Preview {
    /// Show where each line comes from: its template, and its values with their layers
    #[arg(long, conflicts_with = "output_dir")]
    pub blame: bool,
    /// Render again whenever a file that was read changes
    #[arg(long)]
    pub watch: bool,
    /// Write a release's manifests to files in this folder
    #[arg(long, value_name = "DIR", conflicts_with_all = ["show_only", "format"])]
    pub output_dir: Option<PathBuf>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Explain {
    /// A key path such as `image.tag` or `ports[0]`; write a dot in a key as `\.`
    pub key: String,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct Values {
    /// Note each value's origin beside it
    #[arg(long)]
    pub blame: bool,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
#[command(mut_arg("format", |format| format.value_parser(formats(&["plain"]))))]
#[command(mut_arg("env", |env| env.help("Only this environment")))]
pub struct Images {
    /// Include the environments of the files in ci/
    #[arg(long)]
    pub include_ci: bool,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
#[command(mut_arg("format", |format| format.value_parser(formats(&["sarif", "github"]))))]
#[command(mut_arg("env", |env| env.help("Only this environment")))]
pub struct Check {
    /// Exit with 1 on warnings too
    #[arg(long)]
    pub deny_warnings: bool,
    /// Show hints too; json and sarif always have them
    #[arg(long)]
    pub hints: bool,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
#[command(mut_arg("format", |format| format.value_parser(formats(&["markdown"]))))]
#[command(mut_arg("env", |env| env.help("Only this environment")))]
pub struct Diff {
    /// The git revision to compare with [default: HEAD, unless --against-env is given]
    #[arg(long, value_name = "REV")]
    pub against: Option<String>,
    /// The environment to compare --env with
    #[arg(long, value_name = "NAME")]
    pub against_env: Option<String>,
    /// Show the data of Secrets
    #[arg(long)]
    pub show_secrets: bool,
    /// Exit with 1 if anything differs
    #[arg(long)]
    pub exit_code: bool,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Clone, Copy, PartialEq, Eq, ValueEnum)]
pub enum Format {
    Text,
    Json,
    Sarif,
    Github,
    Markdown,
    Plain,
}

/// Text, JSON and `more`.
fn formats(more: &[&'static str]) -> impl TypedValueParser<Value = Format> + use<> {
    PossibleValuesParser::new([&["text", "json"], more].concat())
        .map(|name| Format::from_str(&name, false).expect("each name is a format's"))
}

#[derive(Args, Clone)]
#[command(args_override_self = true, mut_args = with_optional_boolean)]
pub struct Shared {
    /// A workspace, a chart, or a file in either
    #[arg(default_value = ".")]
    pub path: PathBuf,
    /// The environment [default: default]
    #[arg(long, value_name = "NAME")]
    pub env: Option<String>,
    /// Only the instance at this address, such as 1.1.11.1
    #[arg(long, value_name = "ADDRESS", conflicts_with = "manifests")]
    pub instance: Option<String>,
    /// These groups, lowest first, in place of an environment's
    #[arg(short = 'p', long, value_name = "DIRS", conflicts_with = "env")]
    pub groups: Vec<String>,
    /// A chart's release instead of its instances
    #[arg(long)]
    pub manifests: bool,
    #[arg(long, value_parser = formats(&[]), default_value = "text")]
    pub format: Format,
    /// The Helm to match [default: 4]
    #[arg(long, value_name = "MAJOR", value_parser = ["3", "4"])]
    pub helm_version: Option<String>,
    #[command(flatten)]
    pub helm: HelmFlags,
}

#[derive(Args, Clone)]
#[command(next_help_heading = "As in `helm template`", args = without_effect::flags())]
pub struct HelmFlags {
    /// A values file above every other layer; `-` is standard input
    #[arg(short = 'f', long, value_name = "FILE", allow_hyphen_values = true)]
    pub values: Vec<String>,
    /// Set values: a.b=1,c={x,y}
    #[arg(long, value_name = "KEY=VALUE", allow_hyphen_values = true)]
    pub set: Vec<String>,
    /// Set values that stay text
    #[arg(long, value_name = "KEY=TEXT", allow_hyphen_values = true)]
    pub set_string: Vec<String>,
    /// Set values to the contents of files
    #[arg(long, value_name = "KEY=FILE")]
    pub set_file: Vec<String>,
    /// Set values written as JSON
    #[arg(long, value_name = "KEY=JSON")]
    pub set_json: Vec<String>,
    /// Set one value to text, with no escapes
    #[arg(long, value_name = "KEY=TEXT")]
    pub set_literal: Vec<String>,
    /// .Release.Name [default: release-name]
    #[arg(long, value_name = "NAME")]
    pub release_name: Option<String>,
    /// A template that gives the release's name
    #[arg(long, value_name = "TEMPLATE", conflicts_with = "release_name")]
    pub name_template: Option<String>,
    /// .Release.Namespace [default: default]
    #[arg(short, long)]
    pub namespace: Option<String>,
    /// .Capabilities.KubeVersion
    #[arg(long, value_name = "VERSION")]
    pub kube_version: Option<String>,
    /// More entries for .Capabilities.APIVersions
    #[arg(short, long, value_name = "VERSIONS")]
    pub api_versions: Vec<String>,
    /// Only the manifests of these templates, such as templates/service.yaml
    #[arg(short, long, value_name = "TEMPLATE", value_parser = not_an_assignment)]
    pub show_only: Vec<String>,
    /// Print the files in crds/ too
    #[arg(long)]
    pub include_crds: bool,
    /// Leave hooks out
    #[arg(long)]
    pub no_hooks: bool,
    /// Leave test hooks out
    #[arg(long)]
    pub skip_tests: bool,
    /// Set .Release.IsUpgrade instead of .Release.IsInstall
    #[arg(long)]
    pub is_upgrade: bool,
    /// Do not check the values against values.schema.json
    #[arg(long)]
    pub skip_schema_validation: bool,
    /// Print the manifests even if they are not valid YAML
    #[arg(long)]
    pub debug: bool,
    /// Whether the upgrade uses server-side apply [default: as the last one did]
    #[arg(long, hide = true, value_name = "BOOL", value_parser = boolean)]
    #[arg(num_args = 0..=1, require_equals = true, default_missing_value = "true")]
    pub server_side: Option<bool>,
}

impl Shared {
    /// The Helm that `--helm-version` asks for.
    pub fn dialect(&self) -> Option<&'static Dialect> {
        self.helm_version.as_deref().and_then(Dialect::of_helm)
    }
}

impl HelmFlags {
    pub fn framing(&self) -> Framing {
        Framing {
            include_crds: self.include_crds,
            no_hooks: self.no_hooks,
            skip_tests: self.skip_tests,
            show_only: self.show_only.clone(),
        }
    }
}

/// Lets a flag that takes no value take `=true` or `=false`, as scripts written for Helm expect.
fn with_optional_boolean(flag: Arg) -> Arg {
    if !matches!(flag.get_action(), ArgAction::SetTrue) {
        return flag;
    }
    flag.action(ArgAction::Set)
        .value_parser(boolean)
        .value_name("BOOL")
        .num_args(0..=1)
        .require_equals(true)
        .default_missing_value("true")
        .default_value("false")
        .hide_default_value(true)
}

/// In any of Go's spellings.
fn boolean(text: &str) -> Result<bool, &'static str> {
    match text {
        "true" | "True" | "TRUE" | "t" | "T" | "1" => Ok(true),
        "false" | "False" | "FALSE" | "f" | "F" | "0" => Ok(false),
        _ => Err("write `true` or `false`"),
    }
}

fn not_an_assignment(text: &str) -> Result<String, String> {
    match text.contains('=') {
        true => Err(format!("here -s is --show-only; to set a value, write `--set {text}`")),
        false => Ok(text.into()),
    }
}

#[derive(Args)]
#[command(mut_arg("server_side", |flag| flag.hide(false).help_heading(None)))]
pub struct Owners {
    /// Saved output of `kubectl get … -o yaml --show-managed-fields`; `-` is standard input
    #[arg(long, value_name = "FILE", allow_hyphen_values = true)]
    pub live: Option<PathBuf>,
    /// The manager that applies the manifests [default: helm]
    #[arg(long, value_name = "NAME")]
    pub field_manager: Option<String>,
    #[command(flatten)]
    pub shared: Shared,
}

#[derive(Args)]
pub struct MergeValues {
    /// The chart's folder or archive
    pub chart: PathBuf,
    /// The file to write, a folder that gets values.yaml, or `-` for standard output
    #[arg(short, long, value_name = "PATH")]
    pub output: Option<String>,
    /// Set values: a.b=1,c={x,y}
    #[arg(short, long, value_name = "KEY=VALUE", allow_hyphen_values = true)]
    pub set: Vec<String>,
    /// Groups, lowest first, separated by commas
    #[arg(short = 'p', long, value_name = "DIRS")]
    pub values: Vec<String>,
}

#[derive(Args)]
pub struct Template {
    /// The folder that holds the charts
    pub root: PathBuf,
    /// The folder to write to
    #[arg(short, long, value_name = "DIR")]
    pub output: PathBuf,
    /// Set values for every chart (global.a=1) or for one (lobby.a=1)
    #[arg(short, long, value_name = "KEY=VALUE", allow_hyphen_values = true)]
    pub set: Vec<String>,
    /// Groups, lowest first, separated by commas
    #[arg(short = 'p', long, value_name = "DIRS")]
    pub values: Vec<String>,
}

/// The items of flags that each hold one row of CSV.
pub fn items(rows: &[String]) -> Vec<String> {
    let split = |row: &String| -> Vec<String> {
        let first = csv::ReaderBuilder::new()
            .has_headers(false)
            .from_reader(row.as_bytes())
            .into_records()
            .next();
        first
            .and_then(Result::ok)
            .map_or(Vec::new(), |record| record.iter().map(String::from).collect())
    };
    rows.iter().flat_map(split).collect()
}

/// The folders of `-p` flags. A shell expands `~` only before the first of them.
pub fn groups(sources: &chart::Sources, rows: &[String]) -> Vec<PathBuf> {
    let expand = |item: String| match (item.strip_prefix('~'), std::env::home_dir()) {
        (Some(rest), Some(home)) => home.join(rest.trim_start_matches('/')),
        _ => item.into(),
    };
    items(rows).into_iter().map(|item| sources.absolute(expand(item))).collect()
}
