//! Programs from gcc, g++ and gfortran, on the installed tree.

mod gomp;
mod harness;
mod host;
mod library;
