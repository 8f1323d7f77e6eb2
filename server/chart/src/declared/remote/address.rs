//! What the spellings of one git repository's URL have in common.

/// The host and the path, in lower case. The scheme, the user and the port only say how to get there.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Address(Vec<String>);

impl Address {
    /// None for text that is empty or still holds a placeholder.
    pub fn of(url: &str) -> Option<Address> {
        let url = url.trim().to_lowercase();
        if url.is_empty() || url.contains(['{', '$', '<']) {
            return None;
        }
        let url = url.split(['?', '#']).next()?;
        let (host, path) = match url.split_once("://") {
            Some((_, rest)) => rest.split_once('/').unwrap_or((rest, "")),
            // As with scp, a colon before any slash ends the host.
            None => url.split_once([':', '/'])?,
        };
        let host = host.rsplit('@').next()?.split(':').next()?;
        let path = path.trim_end_matches('/').trim_end_matches(".git");
        let mut parts = Vec::from_iter(path.split('/').filter(|it| !it.is_empty()));
        // Some forges put ssh on a host of its own, or mark the protocol in the path.
        let own_host = ["ssh.", "altssh.", "www."].iter().find_map(|it| host.strip_prefix(it));
        if matches!(parts[..], ["v3" | "scm", _, _, ..]) {
            parts.remove(0);
        }
        parts.retain(|part| *part != "_git");
        Some(Address([own_host.unwrap_or(host)].into_iter().chain(parts).map(Into::into).collect()))
    }

    /// A submodule's URL, which may start from its superproject's.
    pub fn join(&self, relative: &str) -> Address {
        let mut parts = self.0.clone();
        for part in
            relative.to_lowercase().trim_end_matches('/').trim_end_matches(".git").split('/')
        {
            match part {
                "" | "." => {}
                ".." => drop(parts.pop()),
                _ => parts.push(part.into()),
            }
        }
        Address(parts)
    }

    /// The repository's own name, which a fork or a mirror mostly keeps.
    pub fn name(&self) -> &str {
        self.0.last().map_or("", String::as_str)
    }
}

/// `url` without the user and the password, either of which may be a token.
pub fn without_credentials(url: &str) -> String {
    let url = url.split('?').next().unwrap_or(url);
    let Some((scheme, rest)) = url.split_once("://") else { return url.into() };
    let authority = rest.split('/').next().unwrap_or(rest);
    match authority.rsplit_once('@') {
        Some((user, _)) if user != "git" => format!("{scheme}://{}", &rest[user.len() + 1..]),
        _ => url.into(),
    }
}

#[cfg(test)]
mod tests {
    use super::Address;

    #[test]
    fn spellings_of_one_repository_are_equal() {
        let plain = Address::of("https://example.com/team/shop");
        for url in [
            "git@example.com:team/shop.git",
            "example.com:/team/shop",
            "ssh://git@ssh.example.com:443/team/shop.git",
            "https://user:word@Example.com/Team/shop.git/",
            "git::https://example.com/team/shop.git?ref=main",
            "https://example.com/scm/team/shop.git",
            "https://example.com/team/_git/shop",
            "example.com/team/shop",
        ] {
            assert_eq!(Address::of(url), plain, "{url}");
        }
        for url in ["https://example.org/team/shop", "git@example.com:team/shop2", "${REPO}"] {
            assert_ne!(Address::of(url), plain, "{url}");
        }
    }
}
