//! OpenACC for GCC's programs, on the CPU devices.
//!
//! This crate is linked into libomptarget, so that both languages have one present table. The names that programs call
//! are in `shim/`, which is all of liboffload-acc.so, and lead to `entries`.

mod acc_prof;
mod call;
mod clauses;
mod data;
mod device;
mod devices;
mod directives;
mod entries;
mod error;
mod globals;
mod kinds;
mod memory;
mod profile;
mod properties;
mod queues;
mod raw;
mod region;
mod report;
