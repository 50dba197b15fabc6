use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::Arguments;
use offload_oracle_tests::cuda::Cuda;

fn main() -> anyhow::Result<ExitCode> {
    let trials = offload_oracle_tests::trials(&Cuda, &Path::new(env!("CARGO_TARGET_TMPDIR")).join("oracle"))?;
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
