//! Tests of the CUDA back end on the driver double.
