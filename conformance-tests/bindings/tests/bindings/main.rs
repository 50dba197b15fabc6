//! Each language's binding, and the examples, on the installed tree.

mod compat;
mod cpp;
mod examples;
mod fortran;
mod generality;
mod layout;
mod python;
mod support;
