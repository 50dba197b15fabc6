//! `GOMP_OFFLOAD_*`. Each trusts libgomp to pass what its plugin interface says.

#![allow(clippy::missing_safety_doc, reason = "stated once, above")]

mod device;
mod memory;
mod openacc;
mod openmp;
