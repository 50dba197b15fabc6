//! The API suite on remote devices, over each transport.

use std::path::Path;
use std::process::Command;

use offload_remote_tests::{Sshd, mpi};

use crate::double::NO_KERNEL_RUNS;
use crate::inputs::Inputs;
use crate::process::CommandExt;
use crate::steps::Steps;

/// `api` makes the suite's command. Each run has two peers, so that the cases between peers apply.
pub fn test_api(inputs: &Inputs, doubles: [&Path; 2], api: impl Fn() -> Command, steps: &mut Steps) {
    let on = |targets: &str| {
        let mut suite = api();
        suite.env("OFFLOAD_TEST_ONLY", targets).env("OFFLOAD_TEST_REQUIRE", targets);
        // Heartbeats have tests of their own. Here a busy machine must not pass for a silent peer.
        suite.env("OFFLOAD_REMOTE_TIMEOUT", "20000");
        suite
    };
    let over_mpi = || {
        let mut suite = on("remote-host");
        suite.envs(mpi::environment(&inputs.workspace.output_dir("tmp")?)?);
        suite.env("OFFLOAD_BACKENDS", "host,remote").env("OFFLOAD_TEST_MPI_SERVERS", "2");
        Ok(suite)
    };
    // Each case spends half its time waiting for mpirun.
    steps.start("the API over MPI", over_mpi());
    steps.run("the API over local", || on("remote-host").env("OFFLOAD_REMOTE", "local,local").run());
    steps.run("the API over ssh, with the driver doubles behind it", || {
        let doubles = std::env::join_paths(doubles)?;
        let far = [("LD_LIBRARY_PATH", doubles.as_os_str())];
        let mut sshd = Sshd::start(inputs.prefix, &far)?;
        sshd.share_connection()?;
        let mut suite = on("remote-host,remote-cuda,remote-amdgpu");
        suite.envs(sshd.environment()).env("OFFLOAD_REMOTE", format!("{},local", sshd.peer()));
        suite.envs([NO_KERNEL_RUNS]).run()
    });
}
