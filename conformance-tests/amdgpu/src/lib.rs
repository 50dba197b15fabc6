//! Tests of the AMD back end on the runtime double.
