//! Takes URLs apart and puts them together, by the rules of Go and not those of browsers.

use std::net::Ipv6Addr;

use bstr::ByteSlice;
use values::{Data, Map, Problem, Result, Text, Value};

use crate::Runtime;
use crate::function::{Function, function};

pub const FUNCTIONS: &[Function] = &[
    function!("urlParse" => url_parse(runtime, url), "A map of the URL's `scheme`, `userinfo`, `host`, `hostname`, `path`, `query`, `fragment` and `opaque`."),
    function!("urlJoin" => url_join(runtime, parts), "The URL made of a map like the one that `urlParse` gives."),
];

// What each part holds unescaped, besides letters, digits and `-._~`.
const IN_HOST: &[u8] = b"!\"$&'()*+,:;<=>[]";
const IN_USER: &[u8] = b"$&+,;=";
const IN_PATH: &[u8] = b"$&+,/:;=@";
const IN_FRAGMENT: &[u8] = b"!$&()*+,/:;=?@";

/// The host, path and fragment are held unescaped, and the other parts as they are written.
#[derive(Default)]
struct Url {
    scheme: Vec<u8>,
    opaque: Vec<u8>,
    userinfo: Option<Vec<u8>>,
    host: Vec<u8>,
    path: Vec<u8>,
    query: Vec<u8>,
    fragment: Vec<u8>,
}

fn url_parse(runtime: &Runtime, text: &[u8]) -> Result<Map> {
    let url = Url::parse(runtime, text)
        .map_err(|why| format!("{:?} is not a valid URL: {why}", text.as_bstr()))?;
    let name = without_port(&url.host).unwrap_or(&url.host);
    let name = name.strip_prefix(b"[").and_then(|name| name.strip_suffix(b"]")).unwrap_or(name);
    let parts = [
        ("hostname", name.to_vec()),
        ("scheme", url.scheme),
        ("opaque", url.opaque),
        ("userinfo", url.userinfo.unwrap_or_default()),
        ("host", url.host),
        ("path", url.path),
        ("query", url.query),
        ("fragment", url.fragment),
    ];
    Ok(parts.into_iter().map(|(key, part)| (key, Value::from(part))).collect())
}

fn url_join(runtime: &Runtime, parts: Map) -> Result<Vec<u8>> {
    let part = |key: &str| match parts.get(key).unwrap_or(Text::EMPTY.into()) {
        Value { data: Data::Str(text) | Data::Number(text), .. } => Ok(text.to_vec()),
        other => Err(Problem::new(format!("`{key}` must be a string, not {}", other.type_name()))),
    };
    let userinfo = match part("userinfo")?.as_slice() {
        b"" => None,
        // Helm reads it as part of a URL, so a `/`, `?` or `#` in it makes the rest something else.
        text => {
            let url = Url::parse(runtime, &[b"any://", text, b"@host"].concat());
            url.map_err(|why| format!("`userinfo` is not valid: {why}"))?.userinfo
        }
    };
    let url = Url {
        scheme: part("scheme")?,
        opaque: part("opaque")?,
        userinfo,
        host: part("host")?,
        path: part("path")?,
        query: part("query")?,
        fragment: part("fragment")?,
    };
    Ok(url.write())
}

impl Url {
    fn parse(runtime: &Runtime, text: &[u8]) -> Result<Url> {
        let (text, fragment) = text.split_once_str("#").unwrap_or((text, b""));
        if text.iter().any(u8::is_ascii_control) {
            return Err("it holds a control character".into());
        }
        let (text, query) = text.split_once_str("?").unwrap_or((text, b""));
        let (scheme, mut rest) =
            text.split_once_str(":").filter(|(word, _)| is_scheme(word)).unwrap_or((b"", text));
        let mut url = Url {
            scheme: scheme.to_ascii_lowercase(),
            query: query.into(),
            fragment: unescape(fragment)?,
            ..Url::default()
        };
        if !scheme.is_empty() && !rest.starts_with(b"/") {
            return Ok(Url { opaque: rest.into(), ..url });
        }
        if starts_like_scheme(rest) {
            return Err("what comes before the `:` is not a scheme; start it with `//`".into());
        }
        if let Some(after) = rest.strip_prefix(b"//")
            && !(scheme.is_empty() && after.starts_with(b"/"))
        {
            let mut host;
            (host, rest) = after.split_at(after.find_byte(b'/').unwrap_or(after.len()));
            if let Some((userinfo, after)) = host.rsplit_once_str("@") {
                url.userinfo = Some(normal_userinfo(userinfo)?);
                host = after;
            }
            url.host = parse_host(host)?;
            if runtime.dialect.checks_url_hosts {
                check_host_strictly(&url.scheme, &url.host)?;
            }
        }
        Ok(Url { path: unescape(rest)?, ..url })
    }

    fn write(&self) -> Vec<u8> {
        let mut out = self.scheme.clone();
        if !out.is_empty() {
            out.push(b':');
        }
        if self.opaque.is_empty() {
            self.write_location(&mut out);
        }
        out.extend(&self.opaque);
        for (mark, part) in [(b'?', &self.query), (b'#', &escape(&self.fragment, IN_FRAGMENT))] {
            if !part.is_empty() {
                out.push(mark);
                out.extend(part);
            }
        }
        out
    }

    fn write_location(&self, out: &mut Vec<u8>) {
        let (has_host, has_path) = (!self.host.is_empty(), !self.path.is_empty());
        if has_host || self.userinfo.is_some() || (has_path && !self.scheme.is_empty()) {
            out.extend(b"//");
        }
        if let Some(userinfo) = &self.userinfo {
            out.extend(userinfo);
            out.push(b'@');
        }
        out.extend(escape(&self.host, IN_HOST));
        if has_host && has_path && !self.path.starts_with(b"/") {
            out.push(b'/');
        } else if out.is_empty() && starts_like_scheme(&self.path) {
            out.extend(b"./");
        }
        out.extend(escape(&self.path, if self.path == b"*" { b"*" } else { IN_PATH }));
    }
}

fn is_scheme(word: &[u8]) -> bool {
    word.first().is_some_and(u8::is_ascii_alphabetic)
        && word.iter().all(|byte| byte.is_ascii_alphanumeric() || b"+-.".contains(byte))
}

fn starts_like_scheme(path: &[u8]) -> bool {
    path.iter().find(|byte| matches!(byte, b':' | b'/')) == Some(&b':')
}

fn normal_userinfo(text: &[u8]) -> Result<Vec<u8>> {
    if !text.iter().all(|byte| is_plain(*byte, b"!$%&'()*+,:;=@")) {
        return Err("the user or password holds a character that must be escaped".into());
    }
    let parts = text.splitn_str(2, ":").map(|part| Ok(escape(&unescape(part)?, IN_USER)));
    Ok(parts.collect::<Result<Vec<_>>>()?.join(&b':'))
}

fn without_port(host: &[u8]) -> Option<&[u8]> {
    let (name, port) = host.rsplit_once_str(":")?;
    port.iter().all(u8::is_ascii_digit).then_some(name)
}

fn parse_host(host: &[u8]) -> Result<Vec<u8>> {
    let is_bracketed = host.starts_with(b"[");
    let is_whole = |name: &[u8]| if is_bracketed { name.ends_with(b"]") } else { true };
    let name = without_port(host).filter(|name| is_whole(name));
    if name.is_none() && (!is_whole(host) || (!is_bracketed && host.contains(&b':'))) {
        return Err("the host must be followed by nothing, or by `:` and a number".into());
    }
    let zone = host.find("%25").filter(|_| is_bracketed).unwrap_or(host.len());
    for (position, &byte) in host.iter().enumerate() {
        let is_allowed = match (byte, escaped_byte(&host[position..])) {
            (_, Some(b'%')) => true,
            (_, Some(code)) if position > zone => code == b' ' || is_plain(code, IN_HOST),
            (_, Some(code)) => !code.is_ascii(),
            (_, None) => !byte.is_ascii() || is_plain(byte, IN_HOST),
        };
        if !is_allowed {
            return Err(format!("a host cannot hold this `{}`", char::from(byte)).into());
        }
    }
    unescape(host)
}

fn check_host_strictly(scheme: &[u8], host: &[u8]) -> Result<()> {
    if !host.contains(&b'[') {
        let is_web = matches!(scheme, b"http" | b"https");
        let has_colons = host.find_byte(b':') != host.rfind_byte(b':');
        return if is_web && has_colons { Err("the host has two ports".into()) } else { Ok(()) };
    }
    let inner = host.strip_prefix(b"[").filter(|rest| !rest.contains(&b'['));
    let inner = inner.and_then(|rest| rest.rsplit_once_str("]"));
    let address = inner.and_then(|(inner, _)| match inner.split_once_str("%") {
        Some((_, b"")) => None,
        Some((address, _)) => Some(address),
        None => Some(inner),
    });
    match address.and_then(|address| address.to_str().ok()?.parse::<Ipv6Addr>().ok()) {
        Some(_) => Ok(()),
        None => Err("only an IPv6 address goes in brackets".into()),
    }
}

fn is_plain(byte: u8, allowed: &[u8]) -> bool {
    byte.is_ascii_alphanumeric() || b"-._~".contains(&byte) || allowed.contains(&byte)
}

fn escape(text: &[u8], allowed: &[u8]) -> Vec<u8> {
    let mut out = Vec::with_capacity(text.len());
    for &byte in text {
        if is_plain(byte, allowed) {
            out.push(byte);
        } else {
            out.extend(percent_encoding::percent_encode_byte(byte).bytes());
        }
    }
    out
}

/// The byte that a `%41` at the start of `text` stands for.
fn escaped_byte(text: &[u8]) -> Option<u8> {
    let [b'%', high, low, ..] = *text else { return None };
    let [high, low] = [high, low].map(|digit| char::from(digit).to_digit(16));
    u8::try_from(high? * 16 + low?).ok()
}

fn unescape(text: &[u8]) -> Result<Vec<u8>> {
    if text.find_iter("%").any(|position| escaped_byte(&text[position..]).is_none()) {
        return Err("a `%` is not followed by two hexadecimal digits".into());
    }
    Ok(percent_encoding::percent_decode(text).collect())
}

#[cfg(test)]
mod tests {
    use values::Dialect;

    use crate::Chance;
    use crate::testing::{check, check_fails, render_as};

    #[track_caller]
    fn check_parts(url: &str, parts: &str) {
        let listed = "{{ if $part }}{{ $key }}={{ $part }} {{ end }}";
        check(
            &format!("{{{{ range $key, $part := urlParse `{url}` }}}}{listed}{{{{ end }}}}"),
            parts,
        );
    }

    #[test]
    fn a_url_comes_apart() {
        check_parts(
            "HTTP://a:p@ss@[::1]:80/x%20y?q=%20#f%21",
            "fragment=f! host=[::1]:80 hostname=::1 path=/x y query=q=%20 scheme=http userinfo=a:p%40ss ",
        );
        check_parts("redis:6379", "opaque=6379 scheme=redis ");
        check_parts("example.com/a", "path=example.com/a ");
    }

    #[test]
    fn joining_escapes_each_part_by_its_own_rules() {
        check(
            r#"{{ urlParse "x://u!@h/a b!?c d#e f!" | urlJoin }}"#,
            "x://u%21@h/a%20b%21?c d#e%20f!",
        );
    }

    #[test]
    fn malformed_urls_say_why() {
        check_fails(r#"{{ urlParse "10.0.0.1:80" }}"#, "not a scheme");
        check_fails(r#"{{ urlParse "http://h:port" }}"#, "`:` and a number");
        check_fails(r#"{{ urlParse "/100%" }}"#, "hexadecimal");
    }

    #[test]
    fn only_helm_4_checks_brackets_and_colons() {
        for host in ["[name]", "[::1[]", "a:1:2"] {
            let source = format!(r#"{{{{ (urlParse "http://{host}").host }}}}"#);
            assert_eq!(render_as(Dialect::HELM_3, Chance::Real, &source).unwrap(), host);
            check_fails(&source, "not a valid URL");
        }
    }
}
