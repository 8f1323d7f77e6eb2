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
        return Err(too_large());
    }
    members.and_then(
        |members| if members.is_empty() { Err("it holds no files".into()) } else { Ok(members) },
    )
}

fn too_large() -> String {
    format!("it unpacks to more than the limit of {} MiB", MAX_UNPACKED >> 20)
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
    let (mut members, mut unpacked) = (Vec::new(), 0);
    for entry in archive.entries().map_err(damaged)? {
        let mut entry = entry.map_err(damaged)?;
        let kind = entry.header().entry_type();
        // Before tar had a type for folders, a final slash marked them.
        let is_old_folder =
            entry.header().as_old().linkflag == [0] && entry.path_bytes().ends_with(b"/");
        if kind.is_dir() || is_old_folder || kind.is_pax_global_extensions() {
            continue;
        }
        let name = name_in_chart(&String::from_utf8_lossy(&entry.path_bytes()))?;
        if entry.size() > MAX_CHART_FILE {
            return Err(format!("{name} is larger than the limit of {} MiB", MAX_CHART_FILE >> 20));
        }
        // The holes of a sparse file are not in the stream.
        unpacked += entry.size();
        if unpacked > MAX_UNPACKED {
            return Err(too_large());
        }
        // The library would give the map of the holes as the content.
        let mut extensions =
            entry.pax_extensions().map_err(damaged)?.into_iter().flatten().flatten();
        if extensions.any(|it| it.key_bytes().starts_with(b"GNU.sparse.")) {
            return Err(format!("{name} is stored as a sparse file; pack it with `helm package`"));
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
    use tar::{Builder, EntryType, Header};

    use super::*;

    fn unpacked(fill: impl Fn(&mut Builder<Vec<u8>>)) -> Result<Vec<String>, String> {
        let mut archive = Builder::new(Vec::new());
        fill(&mut archive);
        let (tar, mut package) = (archive.into_inner().unwrap(), Vec::new());
        let mut packer = flate2::read::GzEncoder::new(&*tar, flate2::Compression::fast());
        packer.read_to_end(&mut package).unwrap();
        Ok(unpack(&package)?.into_iter().map(|(name, _)| name).collect())
    }

    fn empty() -> Header {
        let mut header = Header::new_gnu();
        header.set_size(0);
        header
    }

    #[test]
    fn a_final_slash_marks_a_folder() {
        let names = unpacked(|archive| {
            for name in ["web/", "web/files/", "web/files/a"] {
                archive.append_data(&mut empty(), name, std::io::empty()).unwrap();
            }
        });
        assert_eq!(names.unwrap(), ["files/a"]);
    }

    #[test]
    fn holes_count_towards_the_limit() {
        let mut header = empty();
        header.set_entry_type(EntryType::GNUSparse);
        let gnu = header.as_gnu_mut().unwrap();
        gnu.set_real_size(MAX_CHART_FILE);
        gnu.sparse[0].set_offset(MAX_CHART_FILE);
        gnu.sparse[0].set_length(0);
        let names = unpacked(|archive| {
            for _ in 0..=MAX_UNPACKED / MAX_CHART_FILE {
                archive.append_data(&mut header.clone(), "web/a", std::io::empty()).unwrap();
            }
        });
        assert_eq!(names, Err(too_large()));
    }

    #[test]
    fn a_map_of_holes_is_not_taken_for_content() {
        let names = unpacked(|archive| {
            archive.append_pax_extensions([("GNU.sparse.major", &b"1"[..])]).unwrap();
            archive.append_data(&mut empty(), "web/a", std::io::empty()).unwrap();
        });
        assert!(names.unwrap_err().contains("sparse"));
    }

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
