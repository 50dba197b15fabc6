//! The installed tree on the HSA double. Each test starts processes of its own.

mod double;
