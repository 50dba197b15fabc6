//! The installed tree on the HSA double. Each test starts processes of its own.

mod costs;
mod discovery;
mod double;
mod failures;
mod faults;
mod images;
mod launches;
mod openmp;
mod queues;
mod transfers;
