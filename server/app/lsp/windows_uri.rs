//! Converts between `file:` URIs and Windows paths. It is compiled everywhere, so that it is tested everywhere.

use percent_encoding::percent_decode_str;
use url::Url;

use super::to_lsp::escaped;

/// Every spelling of a drive or a server gives the same path.
pub fn path(uri: &str) -> Option<String> {
    let url = parse(uri).filter(|url| url.scheme() == "file")?;
    let decoded = percent_decode_str(url.path()).decode_utf8().ok()?.replace('/', r"\");
    let path = decoded.trim_start_matches('\\');
    let (first, rest) = path.split_once('\\').unwrap_or((path, ""));
    match (url.host_str(), first.as_bytes()) {
        (None, [drive, b':']) if drive.is_ascii_alphabetic() => {
            Some(format!(r"{}\{rest}", first.to_ascii_uppercase()))
        }
        (Some(server), [_, ..]) => Some(format!(r"\\{server}\{path}")),
        _ => None,
    }
}

/// Takes the verbatim paths that `canonicalize` gives, too.
pub fn of_path(path: &str) -> Option<String> {
    let path = path.replace('\\', "/");
    let plain = match path.strip_prefix("//?/") {
        Some(rest) => rest.strip_prefix("UNC/").map_or(rest.into(), |share| format!("//{share}")),
        None => path,
    };
    let start = match plain.as_bytes() {
        [drive, b':', b'/', ..] if drive.is_ascii_alphabetic() => "file:///",
        // Not a device, as in `\\.\pipe`.
        [b'/', b'/', first, ..] if !b"./".contains(first) => "file:",
        _ => return None,
    };
    Some(start.to_owned() + &escaped(plain.as_bytes()))
}

/// Some clients put a server's name in the path, as in `file:////server/share`.
fn parse(uri: &str) -> Option<Url> {
    match uri.strip_prefix("file:////") {
        Some(rest) => Url::parse(&format!("file://{}", rest.trim_start_matches('/'))).ok(),
        None => Url::parse(uri).ok(),
    }
}

#[cfg(test)]
mod tests {
    #[track_caller]
    fn check(uris: &[&str], expected: Option<&str>) {
        for uri in uris {
            assert_eq!(super::path(uri).as_deref(), expected, "{uri}");
        }
    }

    #[test]
    fn a_drive_is_the_same_in_either_case_and_escaped() {
        let spellings = [
            "file:///c%3A/My%20Charts/%C3%A9.yaml",
            "file:///C%3a/My%20Charts/%c3%a9.yaml",
            "file:///c:/My Charts/é.yaml",
            "file:/C:/My%20Charts/é.yaml",
            "file://C:/My%20Charts/é.yaml",
            "file://localhost/c:/My%20Charts/é.yaml",
            "file:///c%3A%5CMy%20Charts%5Cé.yaml",
        ];
        check(&spellings, Some(r"C:\My Charts\é.yaml"));
        check(&["file:///d%3A", "file:///D:/"], Some(r"D:\"));
    }

    #[test]
    fn a_share_is_a_unc_path() {
        let spellings =
            ["file://nas/Ops/a", "file://NAS/Ops/a", "file:////nas/Ops/a", "file://///nas/Ops/a"];
        check(&spellings, Some(r"\\nas\Ops\a"));
        check(&["file://wsl%24/Debian/a", "file://wsl$/Debian/a"], Some(r"\\wsl$\Debian\a"));
    }

    #[test]
    fn a_path_becomes_a_uri_that_leads_back_to_it() {
        for (path, verbatim, uri) in [
            (r"C:\", r"\\?\C:\", "file:///C:/"),
            (
                r"C:\My Charts\é图.yaml",
                r"\\?\C:\My Charts\é图.yaml",
                "file:///C:/My%20Charts/%C3%A9%E5%9B%BE.yaml",
            ),
            (r"D:\50%20 #1\[a]", r"\\?\D:\50%20 #1\[a]", "file:///D:/50%2520%20%231/%5Ba%5D"),
            (r"\\nas\Our Ops\é", r"\\?\UNC\nas\Our Ops\é", "file://nas/Our%20Ops/%C3%A9"),
            (r"\\wsl$\Debian\a", r"\\?\UNC\wsl$\Debian\a", "file://wsl$/Debian/a"),
        ] {
            for spelling in [path, verbatim, &path.replace('\\', "/")] {
                assert_eq!(super::of_path(spelling).as_deref(), Some(uri), "{spelling}");
            }
            check(&[uri], Some(path));
        }
    }

    #[test]
    fn a_relative_path_or_a_device_has_no_uri() {
        for path in ["", r"charts\a", r"\charts", "C:a", r"\\.\pipe\a", r"\\?\Volume{1}\a"] {
            assert_eq!(super::of_path(path), None, "{path}");
        }
    }

    #[test]
    fn a_uri_without_a_drive_or_a_share_is_no_path() {
        check(
            &["file:///charts/a", "file://nas/", "file:///c%3Aa", "file:///c:/%FF", "git:/c:/a"],
            None,
        );
    }
}
