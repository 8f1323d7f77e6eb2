//! Unpacks a packaged chart in memory, within Helm's limits.

use std::io::{Read, Take};
use std::sync::Arc;

use flate2::read::MultiGzDecoder;
use values::Text;

use super::{File, MAX_CHART_FILE};

pub type Members = Arc<[(String, Arc<File>)]>;

const MAX_UNPACKED: u64 = 100 << 20;

/// The files in the archive's order, named without its top folder.
pub fn unpack(package: &[u8]) -> Result<Vec<(String, Text)>, String> {
    let mut archive = open(package);
    let members = read_members(&mut archive, None);
    if archive.into_inner().limit() == 0 {
        return Err(format!("it unpacks to more than the limit of {} MiB", MAX_UNPACKED >> 20));
    }
    members.and_then(
        |members| if members.is_empty() { Err("it holds no files".into()) } else { Ok(members) },
    )
}

pub fn first_named(package: &[u8], name: &str) -> Option<Text> {
    read_members(&mut open(package), Some(name))
        .ok()?
        .pop()
        .filter(|it| it.0 == name)
        .map(|it| it.1)
}

/// The limit is on the stream, so that headers and names count too.
fn open(package: &[u8]) -> tar::Archive<Take<MultiGzDecoder<&[u8]>>> {
    tar::Archive::new(MultiGzDecoder::new(package).take(MAX_UNPACKED))
}

/// Stops after the one named `last`.
fn read_members(
    archive: &mut tar::Archive<impl Read>,
    last: Option<&str>,
) -> Result<Vec<(String, Text)>, String> {
    let damaged = |error: std::io::Error| format!("it is not a gzipped tar archive ({error})");
    let mut members = Vec::new();
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let kind = entry.header().entry_type();
        if kind.is_dir() || kind.is_pax_global_extensions() {
            continue;
        }
        let name = name_in_chart(&String::from_utf8_lossy(&entry.path_bytes()))?;
        if entry.size() > MAX_CHART_FILE {
            return Err(format!("{name} is larger than the limit of {} MiB", MAX_CHART_FILE >> 20));
        }
        let mut bytes = Vec::with_capacity(entry.size() as usize);
        entry.read_to_end(&mut bytes).map_err(damaged)?;
        let is_last = last == Some(&name);
        members.push((name, bytes.into()));
        if is_last {
            break;
        }
    }
    Ok(members)
}

fn name_in_chart(stored: &str) -> Result<String, String> {
    let outside = || format!("its entry {stored:?} lies outside the chart's folder");
    let separator = if stored.contains('\\') { '\\' } else { '/' };
    let inside = stored.split_once(separator).ok_or_else(outside)?.1.replace('\\', "/");
    let mut parts = Vec::new();
    for part in inside.split('/') {
        match part {
            "" | "." => {}
            ".." => drop(parts.pop().ok_or_else(outside)?),
            _ => parts.push(part),
        }
    }
    let name = parts.join("/");
    let has_drive = matches!(name.as_bytes(), [_, b':', b'/', ..]);
    if inside.starts_with('/') || name.is_empty() || name.starts_with("..") || has_drive {
        return Err(outside());
    }
    Ok(name)
}

#[cfg(test)]
mod tests {
    use super::name_in_chart;

    #[test]
    fn no_name_leaves_the_chart() {
        assert_eq!(name_in_chart(r"web\templates\.\a\..\b.yaml").unwrap(), "templates/b.yaml");
        for stored in
            ["Chart.yaml", "web/../x", "web/a/../../x", "web//etc/passwd", "web/c:/x", "web/."]
        {
            assert!(name_in_chart(stored).is_err(), "{stored}");
        }
    }
}
