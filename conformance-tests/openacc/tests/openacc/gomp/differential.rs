//! liboffload-acc's present table, against libgomp's over the plugin.

use common::harness::prefix;

use super::{NO_IMAGE, on_plugin, program};
use crate::harness::run;

const SEEDS: usize = 300;

#[test]
fn random_data_clauses_do_the_same_in_both_runtimes() {
    let program = program("random_clauses.c", &["-fopenacc", NO_IMAGE]);
    let on_library = run(&program).env("LD_PRELOAD", prefix().join("lib/liboffload-acc.so").display());
    let [ours, libgomps] =
        [on_library, on_plugin(&program)].map(|run| run.arg("0").arg(SEEDS.to_string()).succeed().stdout);

    let [ours, libgomps] = [&ours, &libgomps].map(|trace| trace.split("seed ").skip(1).collect::<Vec<_>>());
    assert_eq!([ours.len(), libgomps.len()], [SEEDS; 2]);
    for (seed, (ours, libgomps)) in ours.iter().zip(&libgomps).enumerate() {
        for (step, (ours, libgomps)) in ours.lines().zip(libgomps.lines()).enumerate() {
            assert_eq!(
                ours, libgomps,
                "line {step} of seed {seed}; a pair is the host's value and the device's"
            );
        }
        assert_eq!(ours.len(), libgomps.len(), "seed {seed}");
    }
    // On the host alone, the two sides of a pair would always agree.
    let mut pairs = libgomps[0].split_whitespace().filter_map(|word| word.split_once('/'));
    assert!(pairs.any(|(host, device)| host != device));
}
