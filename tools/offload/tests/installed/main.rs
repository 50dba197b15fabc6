//! Tests of an installed tree, as its users meet it. `cargo xtask test tools` runs them.

mod check;
mod devices;
mod help;
mod inspect;
mod kernels;
mod packaging;
mod profile;
mod replay;
mod run;
mod serve;
#[path = "../support/mod.rs"]
mod support;
