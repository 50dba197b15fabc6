//! Open MPI, kept to this machine's shared memory and loopback, and quick to start.

use std::ffi::OsString;
use std::fs;
use std::path::Path;
use std::process::Command;

use anyhow::{Context, Result, ensure};

const SETTINGS: [(&str, &str); 15] = [
    ("OMPI_ALLOW_RUN_AS_ROOT", "1"),
    ("OMPI_ALLOW_RUN_AS_ROOT_CONFIRM", "1"),
    // No other machine, whatever allocation this process is in.
    ("OMPI_MCA_plm", "isolated"),
    ("OMPI_MCA_ras", "^slurm,gridengine,tm,lsf"),
    ("OMPI_MCA_oob_tcp_if_include", "lo"),
    ("OMPI_MCA_pml", "ob1"),
    ("OMPI_MCA_btl", "self,vader"),
    // There may be more ranks than cores, and several jobs at once.
    ("OMPI_MCA_rmaps_base_oversubscribe", "1"),
    ("OMPI_MCA_hwloc_base_binding_policy", "none"),
    // The rest only save time: a job that fails ends at once, and none looks for hardware that it will not use.
    ("OMPI_MCA_odls_base_sigkill_timeout", "0"),
    ("OMPI_MCA_osc", "sm"),
    ("OMPI_MCA_coll", "basic,self,libnbc,inter"),
    ("PMIX_MCA_gds", "hash"),
    ("HWLOC_COMPONENTS", "-linuxio"),
    ("HWLOC_PLUGINS_PATH", "/nonexistent"),
];

/// The variables to start `mpirun` or `offload run --mpi` with. Builds a small library in `folder`, which must last.
pub fn environment(folder: &Path) -> Result<Vec<(&'static str, OsString)>> {
    let scratch = tempfile::tempdir_in(folder)?;
    let (source, built) = (scratch.path().join("loopback.c"), scratch.path().join("loopback.so"));
    fs::write(&source, include_str!("loopback.c"))?;
    let mut cc = Command::new("cc");
    cc.args(["-Wall", "-Werror", "-shared", "-fPIC", "-o"]).arg(&built).arg(source);
    ensure!(cc.status().context("cannot run cc")?.success(), "{cc:?} failed");
    // A job that is running may have the old one mapped.
    let library = folder.join("loopback.so");
    fs::rename(built, &library)?;

    let settings = SETTINGS.into_iter().map(|(name, value)| (name, value.into()));
    Ok(settings.chain([("LD_PRELOAD", library.into())]).collect())
}
