use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::Arguments;
use offload_openmp_tests::{Runtime, Suite, Target};

fn main() -> anyhow::Result<ExitCode> {
    let cache = Path::new(env!("CARGO_TARGET_TMPDIR")).join("openmp");
    Ok(Suite::new(Runtime::installed()?, Target::Remote, cache)?.run(&Arguments::from_args()).exit_code())
}
