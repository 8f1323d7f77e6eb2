//! Words for people: what built-in objects are, and what a key's author wrote about it.

use bstr::ByteSlice;
use chart::{File, Resolved, Sources};
use values::{Span, ValuePath};

use crate::explain::Explanation;
use crate::schema::Schema;

/// Each object's path below the context, and what it is.
pub const OBJECTS: &[(&str, &str)] = &[
    ("Values", "The chart's values, after all layers are merged."),
    ("Release", "The release that is being rendered. An instance has none."),
    ("Release.Name", "The release's name."),
    ("Release.Namespace", "The namespace that it is installed into."),
    ("Release.Revision", "1 on install, and one more with each upgrade."),
    ("Release.IsInstall", "Whether this is an install."),
    ("Release.IsUpgrade", "Whether this is an upgrade or a rollback."),
    ("Release.Service", "The tool that renders it, always `Helm`."),
    ("Chart", "The fields of Chart.yaml, with a capital first letter."),
    ("Chart.Name", "The chart's name, or its alias."),
    ("Chart.Version", "The chart's own version."),
    ("Chart.AppVersion", "The version of what it deploys."),
    ("Chart.APIVersion", "The format of the chart."),
    ("Chart.Description", "The chart's description."),
    ("Chart.Type", "`application` or `library`."),
    ("Chart.KubeVersion", "The range of Kubernetes versions that it renders for."),
    ("Chart.Annotations", "The annotations of Chart.yaml."),
    ("Chart.Dependencies", "The listed subcharts that are on."),
    ("Chart.Keywords", "The keywords of Chart.yaml."),
    ("Chart.Maintainers", "Each with Name, Email and URL."),
    ("Chart.Sources", "The addresses of its source code."),
    ("Chart.Home", "The project's address."),
    ("Chart.Icon", "The address of its image."),
    ("Chart.IsRoot", "Whether this is the top chart, and not a subchart."),
    ("Files", "The chart's files outside templates/ and charts/."),
    ("Files.Get", "Takes a path and gives that file's text, or nothing if it is absent."),
    ("Files.GetBytes", "Takes a path and gives that file's bytes."),
    ("Files.Lines", "Takes a path and gives that file's lines."),
    ("Files.Glob", "Takes a pattern and gives the files that match it."),
    ("Files.AsConfig", "The files as the YAML of a ConfigMap's data."),
    ("Files.AsSecrets", "The files as the YAML of a Secret's data, in base64."),
    ("Capabilities", "What the cluster offers. An instance has none."),
    ("Capabilities.KubeVersion", "The version of Kubernetes."),
    ("Capabilities.KubeVersion.Version", "As in `v1.34.0`."),
    ("Capabilities.KubeVersion.GitVersion", "An older name for Version."),
    ("Capabilities.KubeVersion.Major", "As in `1`, as text."),
    ("Capabilities.KubeVersion.Minor", "As in `34`, as text."),
    ("Capabilities.APIVersions", "The API versions that the cluster serves."),
    (
        "Capabilities.APIVersions.Has",
        "Takes an API version, such as `batch/v1`, and says whether it is served.",
    ),
    ("Capabilities.HelmVersion", "The Helm that renders."),
    ("Capabilities.HelmVersion.Version", "As in `v4.2.0`."),
    ("Template", "The file that is being rendered."),
    ("Template.Name", "Its name, as in `shop/templates/service.yaml`."),
    ("Template.BasePath", "The name of its chart's templates folder."),
    ("Subcharts", "The context of each subchart that is on, by name."),
];

/// What an expression such as `$.Release.Name` is, however it reaches the context.
pub fn of_object(expression: &str) -> Option<(&'static str, &'static str)> {
    let ends_with = |name: &str| {
        expression
            .strip_suffix(name)
            .is_some_and(|before| before.ends_with('.') && !before.contains(".Values."))
    };
    OBJECTS.iter().filter(|(name, _)| ends_with(name)).max_by_key(|(name, _)| name.len()).copied()
}

/// The comment on a key, from the lowest layer that has one, and then its description in a schema.
pub fn of_key(sources: &Sources, resolved: &Resolved, explanation: &Explanation) -> Vec<String> {
    let own_rows = explanation.rows.iter().rev().filter(|row| row.parent.is_none());
    let comment = own_rows.into_iter().find_map(|row| {
        let file = sources.file(row.node.origin.file())?;
        let layer = resolved
            .layers
            .iter()
            .find(|layer| layer.file() == file.id && explanation.key.starts_with(&layer.mount))?;
        comment(&file, row.node.origin.key, &explanation.key[layer.mount.len()..].into())
    });
    let described = Schema::around(sources, resolved, &explanation.key)
        .into_iter()
        .rev()
        .find_map(|(schema, path)| schema.description(&path));
    crate::show::distinct(comment.into_iter().chain(described))
}

/// In order: `## @param path …` in the block above, `# --` there, that block as it is, or a comment behind the key.
fn comment(file: &File, key: Span, path: &ValuePath) -> Option<String> {
    const MAX_LINES: usize = 8;
    /// In bytes. One block may describe all keys of a large map.
    const MAX_BLOCK: usize = 16 << 10;
    let lines = file.lines();
    let number = lines.number_of(key.start as usize);
    let parameter = format!("@param {path} ");
    let before = &file.text()[(key.start as usize).saturating_sub(MAX_BLOCK)..key.start as usize];
    if let Some(offset) = before.find_iter(&parameter).last() {
        let text = before[offset + parameter.len()..].lines().next()?.to_str_lossy();
        return Some(
            text.strip_prefix('[')
                .and_then(|rest| rest.split_once(']'))
                .map_or(&*text, |(_, rest)| rest)
                .trim()
                .into(),
        );
    }
    let above = (0..number).rev().map_while(|line| {
        lines
            .text(line)
            .trim()
            .strip_prefix(b"#")
            .map(|text| text.trim_start_with(|first| first == '#').to_str_lossy())
    });
    let mut block: Vec<_> = above.take(4 * MAX_LINES).collect();
    block.reverse();
    let marked = block.iter().rposition(|line| line.starts_with(" -- "));
    // Settings that are commented out, and notes for tools, are not about this key.
    let is_prose = |line: &&str| {
        !line.is_empty()
            && !line.starts_with(['@', '-'])
            && !line
                .split(' ')
                .next()
                .is_some_and(|word| word.ends_with(':') && word.starts_with(char::is_lowercase))
    };
    let prose = block[marked.unwrap_or(0)..]
        .iter()
        .map(|line| line.strip_prefix(" --").unwrap_or(line).trim())
        .filter(is_prose);
    let behind = || {
        Some(
            lines
                .text(number)
                .split_once_str(" # ")
                .filter(|(before, _)| {
                    before.find_iter("\"").count() % 2 == 0
                        && before.find_iter("'").count() % 2 == 0
                })?
                .1
                .trim()
                .to_str_lossy()
                .into(),
        )
    };
    Some(prose.take(MAX_LINES).collect::<Vec<_>>().join(" "))
        .filter(|text| !text.is_empty())
        .or_else(behind)
}
