//! Compares launches with those of LLVM on a driver double.
