//! The device runtime that flang's kernels call on a CPU device.
