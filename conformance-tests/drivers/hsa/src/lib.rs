//! A strict stand-in for the HSA runtime.
