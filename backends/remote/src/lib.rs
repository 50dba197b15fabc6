//! Devices that live elsewhere.

pub mod transport;
