use std::path::Path;
use std::process::ExitCode;

use libtest_mimic::Arguments;
use offload_oracle_tests::hsa::MACHINES;

fn main() -> anyhow::Result<ExitCode> {
    let mut trials = Vec::new();
    for machine in MACHINES {
        trials.extend(offload_oracle_tests::trials(
            machine,
            &Path::new(env!("CARGO_TARGET_TMPDIR")).join("oracle"),
        )?);
    }
    Ok(libtest_mimic::run(&Arguments::from_args(), trials).exit_code())
}
