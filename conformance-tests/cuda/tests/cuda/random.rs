//! OpenMP's data directives and routines at random, from several threads, on CPU devices and on the double.

use std::env;

use crate::openmp::on_cpu_and_gpu;

#[test]
fn directives_from_several_threads_agree_with_a_model() {
    let number = |variable| env::var(variable).map_or(1, |text| text.parse::<u64>().expect(variable));
    let (seed, scale) = (number("OFFLOAD_TEST_SEED"), number("OFFLOAD_TEST_SCALE"));
    for (run, steps) in on_cpu_and_gpu("openmp/random.c").into_iter().zip([20_000, 500]) {
        let outcome = run.arg("steps").arg(seed.to_string()).arg((scale * steps).to_string()).finish();
        assert!(outcome.status == 0 && outcome.stderr.is_empty(), "with OFFLOAD_TEST_SEED={seed}, {outcome}");
    }
}
