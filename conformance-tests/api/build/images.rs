//! Compiles every file in `kernels/` for every kind of device.

use std::fmt::Write;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

/// How to make an image for the devices of one back end.
struct Recipe {
    /// The back end's enumerator in `ol_platform_backend_t`.
    backend: &'static str,
    compiler: &'static str,
    flags: &'static [&'static str],
}

const RECIPES: &[Recipe] =
    &[Recipe { backend: "OL_PLATFORM_BACKEND_HOST", compiler: "cc", flags: &["-shared", "-fPIC"] }];

pub fn build(out_dir: &Path) -> Result<()> {
    println!("cargo::rerun-if-changed=kernels");
    let mut table = String::new();
    for entry in fs::read_dir("kernels")? {
        let source = entry?.path();
        if source.extension().is_some_and(|extension| extension == "h") {
            continue;
        }
        let name = source.file_stem().context("a kernel file needs a name")?.to_string_lossy();
        for recipe in RECIPES {
            let image = out_dir.join(format!("{name}.{}", recipe.backend));
            recipe.compile(&source, &image)?;
            writeln!(table, "({}, {name:?}, include_bytes!({image:?})),", recipe.backend)?;
        }
    }
    Ok(fs::write(out_dir.join("images.rs"), format!("&[{table}]"))?)
}

impl Recipe {
    fn compile(&self, source: &Path, image: &Path) -> Result<()> {
        let mut command = Command::new(self.compiler);
        command.args(["-Wall", "-Werror"]).args(self.flags).arg(source).arg("-o").arg(image);
        let status = command.status().with_context(|| format!("cannot run {}", self.compiler))?;
        ensure!(status.success(), "{command:?} failed");
        Ok(())
    }
}
