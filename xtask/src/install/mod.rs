//! Builds in release mode and writes a tree that can be moved.

mod link;
mod prefix;
pub mod start_order;

use std::fs::{self, File};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result};

use self::link::SharedLibrary;
pub use self::prefix::Prefix;
use crate::process::CommandExt;
use crate::workspace::{self, Workspace};

const LIBOFFLOAD: SharedLibrary = SharedLibrary {
    package: "offload-capi",
    version_script: "liboffload/capi/exports.map",
    start_order: Some("liboffload/capi/start.ld"),
    soname: "liboffload.so.0",
    aliases: &["liboffload.so"],
    folder: "lib",
    is_image: false,
    embeds: None,
};

const GOMP_PLUGIN: SharedLibrary = SharedLibrary {
    package: "offload-gomp-plugin",
    version_script: "compat/gomp-plugin/exports.map",
    start_order: None,
    soname: "libgomp-plugin-nvptx.so.1",
    aliases: &[],
    // Apart, so that it takes the place of GCC's only on request.
    folder: "lib/offload/gomp",
    is_image: false,
    embeds: None,
};

const CPU_RUNTIME: SharedLibrary = SharedLibrary {
    package: "offload-cpu-runtime",
    version_script: "compat/cpu-runtime/exports.map",
    start_order: None,
    soname: "offload-cpu-runtime.so",
    aliases: &[],
    folder: "lib",
    is_image: true,
    embeds: None,
};

const LIBOMPTARGET: SharedLibrary = SharedLibrary {
    package: "offload-omptarget",
    version_script: "compat/libomptarget/exports.map",
    start_order: Some("compat/libomptarget/start.ld"),
    soname: "libomptarget.so.22.1",
    // A program asks for the name that its own LLVM release gave the library.
    aliases: &["libomptarget.so", "libomptarget.so.19.1", "libomptarget.so.23.1"],
    folder: "lib",
    is_image: false,
    embeds: Some((&CPU_RUNTIME, "compat/cpu-runtime/embed.s")),
};

const PUBLIC: [&SharedLibrary; 3] = [&LIBOFFLOAD, &GOMP_PLUGIN, &LIBOMPTARGET];
const OPENACC_SHIM: &str = "lib/liboffload-acc.so";

/// Where each shell looks for them, below `share`.
const COMPLETIONS: [(&str, &str); 3] = [
    ("bash", "bash-completion/completions/offload"),
    ("zsh", "zsh/site-functions/_offload"),
    ("fish", "fish/vendor_completions.d/offload.fish"),
];

/// What other build systems read to find liboffload: each file's folder, and its name in xtask/packaging.
const PACKAGING: [(&str, &str); 3] = [
    ("lib/pkgconfig", "offload.pc"),
    ("lib/cmake/Offload", "OffloadConfig.cmake"),
    ("lib/cmake/Offload", "OffloadConfigVersion.cmake"),
];

pub fn run(workspace: &Workspace, prefix: &Path) -> Result<()> {
    let link_dir = workspace.output_dir("link")?;
    // Cargo's lock covers its own outputs only, and two installs would link over each other.
    let lock = File::create(link_dir.join("lock"))?;
    lock.lock()?;

    let tree = Prefix::new(prefix);
    let install_library = |library: &SharedLibrary, dependencies: &[&Path]| {
        let linked = library.build(workspace, &link_dir, dependencies)?;
        let lib = Path::new(library.folder);
        tree.copy(&linked, &lib.join(library.soname))?;
        library.aliases.iter().try_for_each(|alias| tree.symlink(library.soname, &lib.join(alias)))?;
        anyhow::Ok(linked)
    };

    let liboffload = install_library(&LIBOFFLOAD, &[])?;
    install_library(&GOMP_PLUGIN, &[&liboffload])?;
    install_headers(workspace, &tree)?;
    install_packaging(workspace, &tree)?;
    install_library(&LIBOMPTARGET, &[&liboffload])?;
    tree.copy(&link::openacc_shim(workspace, &link_dir, &LIBOMPTARGET)?, Path::new(OPENACC_SHIM))?;
    install_command_line(workspace, &tree)?;

    eprintln!("Installed in {}", prefix.display());
    Ok(())
}

/// The shared libraries of a tree, relative to its root.
pub fn libraries() -> impl Iterator<Item = PathBuf> {
    PUBLIC.into_iter().map(|it| Path::new(it.folder).join(it.soname)).chain([OPENACC_SHIM.into()])
}

/// The links to them.
pub fn aliases() -> impl Iterator<Item = PathBuf> {
    PUBLIC.into_iter().flat_map(|it| it.aliases.iter().map(|alias| Path::new(it.folder).join(alias)))
}

/// The root of the tree that the other jobs work with.
pub fn target_tree(workspace: &Workspace) -> Result<PathBuf> {
    workspace.output_dir("install")
}

/// Installs that tree, and returns its root.
pub fn into_target_dir(workspace: &Workspace) -> Result<PathBuf> {
    let prefix = target_tree(workspace)?;
    run(workspace, &prefix)?;
    Ok(prefix)
}

fn install_headers(workspace: &Workspace, tree: &Prefix) -> Result<()> {
    let folder = Path::new("include/offload");
    let source = workspace.root().join(folder);
    for header in fs::read_dir(&source).with_context(|| format!("cannot list {}", source.display()))? {
        let header = header?;
        tree.copy(&header.path(), &folder.join(header.file_name()))?;
    }
    Ok(())
}

fn install_packaging(workspace: &Workspace, tree: &Prefix) -> Result<()> {
    for (folder, name) in PACKAGING {
        let source = workspace.root().join("xtask/packaging").join(name);
        let template =
            fs::read_to_string(&source).with_context(|| format!("cannot read {}", source.display()))?;
        tree.write(&template.replace("@VERSION@", env!("CARGO_PKG_VERSION")), &Path::new(folder).join(name))?;
    }
    Ok(())
}

fn install_command_line(workspace: &Workspace, tree: &Prefix) -> Result<()> {
    let mut cargo = workspace.release("offload-cli");
    cargo.args(["--bin", "offload", "--no-default-features"]);
    cargo.env("OFFLOAD_ARCHIVE", LIBOFFLOAD.build_archive(workspace)?.path);
    let built = workspace::build(&mut cargo).context("cannot build offload-cli")?;
    let executable = built.executable.context("cargo built no executable for offload-cli")?;
    tree.copy(executable.as_std_path(), Path::new("bin/offload"))?;
    COMPLETIONS.into_iter().try_for_each(|(shell, file)| {
        tree.write(
            &Command::new(&executable).args(["completions", shell]).read()?,
            &Path::new("share").join(file),
        )
    })
}
