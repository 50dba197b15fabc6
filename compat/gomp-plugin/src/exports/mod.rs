//! `GOMP_OFFLOAD_*`. Each trusts libgomp to pass what its plugin interface says.

mod device;
mod memory;
mod openacc;
mod openmp;
