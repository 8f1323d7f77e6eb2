//! Reads a `file:` URI as a Windows path. It is compiled everywhere, so that it is tested everywhere.

use percent_encoding::percent_decode_str;
use url::Url;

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
    fn a_uri_without_a_drive_or_a_share_is_no_path() {
        check(
            &["file:///charts/a", "file://nas/", "file:///c%3Aa", "file:///c:/%FF", "git:/c:/a"],
            None,
        );
    }
}
