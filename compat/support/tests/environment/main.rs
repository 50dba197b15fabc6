//! Tests of a data environment on a CPU device, through its public interface.

mod attached;

mod failures;
mod model;
mod random;
mod regions;
mod rig;
mod steps;
mod threads;

// Links the `ol*` functions.
use offload_capi as _;
