//! The entries of `OFFLOAD_REMOTE`.

use offload_process::env::trim;

#[derive(Clone, Debug, PartialEq, Eq)]
pub enum Entry {
    Local,
    Ssh(Destination),
    Mpi,
}

/// Nothing in it can pass for an option, or mean anything to a shell in the user's `ProxyCommand`.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Destination {
    /// As it was typed.
    pub name: String,
    pub user: Option<String>,
    pub host: String,
    pub port: Option<u16>,
    /// The far machine's `offload`.
    pub program: Option<String>,
}

impl Entry {
    /// Fails with a description of what the variable takes.
    pub fn parse_list(text: &str) -> Result<Vec<Self>, String> {
        let words = text.split(|c: char| c == ',' || c == ';' || c.is_whitespace()).map(trim);
        let parse = |word| {
            Self::parse(word).map_err(|why| {
                format!("a list of local, mpi and ssh://[user@]host[:port], and {word:?} {why}")
            })
        };
        words.filter(|word| !word.is_empty()).map(parse).collect()
    }

    fn parse(word: &str) -> Result<Self, &'static str> {
        match word.split_once("://") {
            Some((scheme, rest)) if scheme.eq_ignore_ascii_case("ssh") => {
                Destination::parse(word, rest).map(Self::Ssh)
            }
            None if word.eq_ignore_ascii_case("local") => Ok(Self::Local),
            None if word.eq_ignore_ascii_case("mpi") => Ok(Self::Mpi),
            _ => Err("is none of them"),
        }
    }
}

impl Destination {
    fn parse(name: &str, rest: &str) -> Result<Self, &'static str> {
        let (authority, program) = rest.split_at(rest.find('/').unwrap_or(rest.len()));
        let (user, place) =
            authority.rsplit_once('@').map_or((None, authority), |(it, place)| (Some(it), place));
        let (host, port, punctuation) = match place.strip_prefix('[').and_then(|it| it.split_once(']')) {
            Some((address, port)) => (address, port, ".:%_-"),
            None => {
                let (host, port) = place.split_at(place.find(':').unwrap_or(place.len()));
                (host, port, "._-+")
            }
        };
        if !is_plain(host, punctuation) {
            return Err("has no valid host");
        }
        if !user.is_none_or(|user| is_plain(user, "._-@+")) {
            return Err("has no valid user");
        }
        let program = Some(program).filter(|path| path.len() > 1);
        if !program.is_none_or(is_plain_path) {
            return Err("has a path that a shell could misread");
        }
        let number = |port: &str| port.strip_prefix(':')?.parse().ok().filter(|&number| number > 0);
        let port = (!port.is_empty()).then(|| number(port).ok_or("has no valid port")).transpose()?;
        let (name, host) = (name.trim_end_matches('/').into(), host.into());
        Ok(Self { name, user: user.map(Into::into), host, port, program: program.map(Into::into) })
    }
}

fn is_plain(word: &str, punctuation: &str) -> bool {
    let is_allowed = |c: char| c.is_alphanumeric() || punctuation.contains(c);
    !word.is_empty() && !word.starts_with('-') && word.chars().all(is_allowed)
}

/// Whether every shell takes it as it stands.
pub fn is_plain_path(path: &str) -> bool {
    is_plain(path, "/._-+@")
}

#[cfg(test)]
mod tests {
    use super::*;

    fn parts(text: &str) -> (Option<String>, String, Option<u16>, Option<String>) {
        let Ok(Entry::Ssh(it)) = Entry::parse(text) else { panic!("{text} is refused") };
        (it.user, it.host, it.port, it.program)
    }

    #[test]
    fn a_destination_keeps_its_case_and_every_part() {
        assert_eq!(parts("SSH://Node7/"), (None, "Node7".into(), None, None));
        assert_eq!(parts("ssh://[fe80::1%eth0]:2222"), (None, "fe80::1%eth0".into(), Some(2222), None));
        let all = (Some("Ann@lab".into()), "gpu.example".into(), Some(22), Some("/opt/bin/offload".into()));
        assert_eq!(parts("ssh://Ann@lab@gpu.example:22/opt/bin/offload"), all);
    }

    #[test]
    fn a_list_is_read_as_people_type_it() {
        assert_eq!(
            Entry::parse_list("Local, 'local';;MPI "),
            Ok(vec![Entry::Local, Entry::Local, Entry::Mpi])
        );
    }

    #[test]
    fn nothing_that_ssh_or_a_shell_could_misread_is_taken() {
        let bad = [
            "", "-V", "-l@h", "@h", "h:", "h:0", "h:65536", "$(id)", "a`b`", "h|x", "[::1", "[::1]2", "::1",
            "h/a$b",
        ];
        for rest in bad {
            assert!(Entry::parse(&format!("ssh://{rest}")).is_err(), "{rest}");
        }
        assert!(Entry::parse_list("local,tcp://h").is_err_and(|why| why.contains("\"tcp://h\"")));
    }
}
