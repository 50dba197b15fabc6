//! A drop-in libomptarget: OpenMP's device semantics, on top of the `ol*` C API.
//!
//! `exports` receives each call, `abi` turns what a compiler passed into the one model of `clauses` and `library`,
//! and the rest acts on that model without knowing which compiler it came from.

mod abi;
mod arch;
mod brevity;
mod check;
mod clauses;
mod construct;
mod cpu_image;
mod cpu_launch;
mod data_construct;
mod device;
mod devices;
mod direct;
mod error;
mod exports;
mod gpu;
mod gpu_image;
mod heap;
mod image;
mod info;
mod interop;
mod kernel_threads;
mod libomp;
mod library;
mod loader;
mod nowait;
mod ompt;
mod polling;
mod profile;
mod programs;
mod record;
mod region;
mod registry;
mod report;
mod runners;
mod runtime_image;
mod settings;
mod stack;
mod transfer;
mod turnstile;
mod witness;

#[cfg(test)]
use offload_capi as _;
// One object holds both languages, so that they have one present table.
use offload_openacc as _;
