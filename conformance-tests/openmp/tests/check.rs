use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::Arguments;
use offload_openmp_tests::{Runtime, Suite, Target};

fn main() -> anyhow::Result<ExitCode> {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("openmp");
    Ok(Suite::new(Runtime::installed()?, Target::Cpu, cache)?
        .run_checked(&Arguments::from_args())
        .exit_code())
}
