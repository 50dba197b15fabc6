//! Programs from gcc, g++ and gfortran, on the installed tree.

mod declared;
mod gomp;
mod harness;
mod host;
mod library;
