//! Runs the same programs on LLVM's runtime and on ours, above a driver double, and compares what the driver
//! was asked to do. `README.md` says what is compared.

mod checks;
mod compare;
pub mod cuda;
mod driver;
mod facts;
pub mod hsa;
mod intended;
mod launch;
mod oracle;

pub use checks::trials;
