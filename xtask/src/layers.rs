//! Checks that dependencies between the workspace's crates point the way the architecture says.

use std::collections::BTreeMap;
use std::path::Path;

use anyhow::{Result, ensure};

use crate::process::CommandExt;
use crate::workspace::Workspace;

#[derive(Clone, Copy, Debug, PartialEq)]
enum Layer {
    Process,
    Sys,
    /// What back ends implement and share.
    Hal,
    Backend,
    Core,
    Capi,
    Safe,
    Compat,
    /// What both a compat crate and the command read or write: files, and mangled names.
    Format,
    Cli,
    Conformance,
    Build,
}

impl Layer {
    /// A crate's layer follows from its folder. The first match wins.
    fn of(folder: &Path) -> Option<Self> {
        let folders = [
            ("process", Self::Process),
            ("liboffload/sys", Self::Sys),
            ("liboffload/core", Self::Core),
            ("liboffload/capi", Self::Capi),
            ("liboffload/safe", Self::Safe),
            ("backends/hal", Self::Hal),
            ("backends/image", Self::Hal),
            ("backends", Self::Backend),
            ("compat", Self::Compat),
            ("tools/ledger", Self::Format),
            ("tools/names", Self::Format),
            ("tools/recording", Self::Format),
            ("tools/offload", Self::Cli),
            ("conformance-tests", Self::Conformance),
            ("codegen", Self::Build),
            ("xtask", Self::Build),
        ];
        folders.into_iter().find(|(home, _)| folder.starts_with(home)).map(|(_, layer)| layer)
    }

    /// The layers that a crate may name as dependencies.
    fn may_use(self) -> &'static [Self] {
        use Layer::*;
        match self {
            Process | Sys | Format => &[],
            Hal | Backend | Core => &[Hal, Sys, Process],
            Capi => &[Core, Backend, Hal, Sys, Process],
            Safe => &[Sys],
            Compat => &[Compat, Format, Safe, Sys, Process],
            Cli => &[Format, Safe],
            Conformance => &[Conformance, Process],
            // For the sshd and the MPI settings, which the suites and the benchmarks share.
            Build => &[Build, Conformance],
        }
    }
}

/// Dev-dependencies are free: a compat crate's unit tests have to link some liboffload. So are default features,
/// which bundle one for builds that do not go through `install`.
pub fn check(workspace: &Workspace) -> Result<()> {
    let tree = workspace
        .cargo("tree")
        .args(["--workspace", "--no-default-features", "--edges=normal", "--depth=1", "--no-dedupe"])
        .args(["--prefix=depth", "--color=never"])
        .read()?;
    let violations = violations(&workspace.members().collect(), &tree);
    ensure!(violations.is_empty(), "against the rules in {}:\n  {}", file!(), violations.join("\n  "));
    Ok(())
}

/// `folders` holds the workspace's crates by name, and `tree` is the output of `cargo tree`.
fn violations(folders: &BTreeMap<&str, &Path>, tree: &str) -> Vec<String> {
    let unassigned = folders
        .iter()
        .filter(|(_, folder)| Layer::of(folder).is_none())
        .map(|(name, folder)| format!("{name}, in {}, has no layer", folder.display()));

    let layer = |name| Layer::of(folders.get(name)?);
    let forbidden = edges(tree).filter_map(|(user, used)| {
        let (upper, lower) = (layer(user)?, layer(used)?);
        let is_allowed = upper.may_use().contains(&lower);
        (!is_allowed).then(|| format!("{user} ({upper:?}) may not depend on {used} ({lower:?})"))
    });
    unassigned.chain(forbidden).collect()
}

/// Each line is a depth, a name and a version: `0offload v0.1.0`, then `1smallvec v1.15.1`.
fn edges(tree: &str) -> impl Iterator<Item = (&str, &str)> {
    let mut user = "";
    tree.lines().filter_map(move |line| match line.split(' ').next()?.split_at_checked(1)? {
        ("0", name) => {
            user = name;
            None
        }
        (_, name) => Some((user, name)),
    })
}

#[cfg(test)]
mod tests {
    use super::Layer::*;
    use super::*;

    fn violations_among(crates: &[(&str, &str)], tree: &str) -> Vec<String> {
        violations(&crates.iter().map(|&(name, folder)| (name, Path::new(folder))).collect(), tree)
    }

    fn reaches(from: Layer, to: Layer) -> bool {
        from.may_use().iter().any(|&next| next == to || next != from && reaches(next, to))
    }

    #[test]
    fn only_the_forbidden_edge_is_named() {
        let crates = [("acc", "compat/acc"), ("core", "liboffload/core"), ("safe", "liboffload/safe")];
        let tree = "0safe v1 (/a b)\n1smallvec v1\n\n0acc v1 (/a b)\n1safe v1 (/a b)\n1core v1 (/a b)\n";
        assert_eq!(violations_among(&crates, tree), ["acc (Compat) may not depend on core (Core)"]);
    }

    #[test]
    fn a_crate_outside_every_layer_is_named() {
        let crates = [("extra", "liboffload/extra")];
        assert_eq!(violations_among(&crates, "0extra v1\n"), ["extra, in liboffload/extra, has no layer"]);
    }

    /// Only direct edges are checked, so the table itself must leave no way round.
    #[test]
    fn no_chain_of_allowed_edges_crosses_a_boundary() {
        assert!(reaches(Cli, Sys));
        for inside in [Capi, Core, Backend, Hal] {
            assert!(!reaches(Compat, inside), "compat reaches {inside:?} past the C ABI");
            assert!(!reaches(Cli, inside), "the command reaches {inside:?} past the C ABI");
        }
        for below in [Safe, Capi, Core, Backend, Hal, Sys] {
            assert!(!reaches(below, Compat), "{below:?} reaches compat");
        }
        assert!(!reaches(Core, Backend));
        assert!(!reaches(Backend, Core) && !reaches(Backend, Capi));
    }
}
