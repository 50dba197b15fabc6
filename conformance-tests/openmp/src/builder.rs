//! Compiles each source once, and keeps the binary until the source, the compiler or the flags change.

use std::collections::HashMap;
use std::fs::{self, File};
use std::hash::{DefaultHasher, Hash, Hasher};
use std::path::{Path, PathBuf};
use std::process::Command;

use anyhow::{Context, Result, ensure};

use crate::{Compiler, DeviceCode, Language, Missing, Runtime, Target, Toolchain, source_path};

/// An executable or shared library to build.
#[derive(Clone, Debug, Eq, Hash, PartialEq)]
pub struct Unit {
    pub compiler: Compiler,
    pub source: PathBuf,
    pub flags: Vec<String>,
    pub code: DeviceCode,
}

pub struct Builder {
    cache: PathBuf,
    target: Target,
    toolchains: HashMap<Compiler, Result<Toolchain, Missing>>,
}

impl Builder {
    pub fn new(cache: PathBuf, runtime: &Runtime, target: Target) -> Self {
        let toolchains =
            Compiler::ALL.map(|compiler| (compiler, compiler.locate(runtime.libraries(), &target)));
        Self { cache: cache.join(target.to_string()), target, toolchains: toolchains.into() }
    }

    /// Holds every binary for this target.
    pub fn cache(&self) -> &Path {
        &self.cache
    }

    pub fn toolchain(&self, compiler: Compiler) -> Result<&Toolchain, Missing> {
        self.toolchains[&compiler].as_ref().map_err(Missing::clone)
    }

    pub fn build(&self, unit: &Unit) -> Result<PathBuf> {
        let toolchain = self.toolchain(unit.compiler)?;
        let mut command = toolchain.command(Language::of(&unit.source).context("unknown language")?);
        command.arg(&unit.source).arg("-I").arg(source_path("support"));
        command.args(self.target.flags(unit.code));
        if matches!(unit.code, DeviceCode::Regions | DeviceCode::BareRegions) {
            command.arg(self.fallback_guard()?).arg("-Wl,--wrap=__tgt_target_kernel");
        }
        // Otherwise ld reads all of libLLVM behind LLVM's libomptarget, which is most of the build time.
        command.arg("-Wl,--allow-shlib-undefined").args(&unit.flags);

        let topic = unit.source.parent().and_then(Path::file_name).context("the source has no folder")?;
        let stem = unit.source.file_stem().context("the source has no name")?;
        let binary = self.cache.join(unit.compiler.to_string()).join(topic).join(stem);
        compile_if_stale(command, toolchain, &unit.source, &binary)?;
        Ok(binary)
    }

    fn fallback_guard(&self) -> Result<PathBuf> {
        let (source, object) = (source_path("support/fallback_guard.c"), self.cache.join("fallback_guard.o"));
        let toolchain = self.toolchain(Compiler::Clang22)?;
        let mut command = toolchain.command(Language::C);
        command.args(["-c", "-fPIC", "-Qunused-arguments"]).arg(&source);
        compile_if_stale(command, toolchain, &source, &object)?;
        Ok(object)
    }
}

fn compile_if_stale(mut command: Command, toolchain: &Toolchain, source: &Path, output: &Path) -> Result<()> {
    let folder = output.parent().context("the output has no folder")?;
    fs::create_dir_all(folder)?;
    // flang writes its module files into the working directory.
    command.arg("-o").arg(output).current_dir(folder);

    let lock = File::create(output.with_extension("lock"))?;
    lock.lock()?;
    let stamp = output.with_extension("fingerprint");
    let fingerprint = fingerprint(&command, toolchain, source)?;
    if output.exists() && fs::read_to_string(&stamp).is_ok_and(|built| built == fingerprint) {
        return Ok(());
    }

    fs::write(&stamp, "")?;
    let result = command.output()?;
    ensure!(result.status.success(), "{command:?} failed:\n{}", String::from_utf8_lossy(&result.stderr));
    Ok(fs::write(stamp, fingerprint)?)
}

fn fingerprint(command: &Command, toolchain: &Toolchain, source: &Path) -> Result<String> {
    let mut inputs = vec![source.to_owned()];
    for file in fs::read_dir(source_path("support"))? {
        inputs.push(file?.path());
    }
    inputs.sort();

    let mut hasher = DefaultHasher::new();
    (format!("{command:?}"), &toolchain.version).hash(&mut hasher);
    for input in inputs {
        fs::read(&input).with_context(|| input.display().to_string())?.hash(&mut hasher);
    }
    Ok(format!("{:016x}", hasher.finish()))
}
