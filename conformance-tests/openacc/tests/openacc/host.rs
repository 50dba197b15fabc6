//! What the other tests are compared with.

use crate::harness::{build, run};

#[test]
fn libgomp_alone_hides_a_missing_copy() {
    run(build("missing_copy.c", "plain", &["-fopenacc", "-foffload=disable"]))
        .succeed()
        .says(&["the host sees 2"]);
}
