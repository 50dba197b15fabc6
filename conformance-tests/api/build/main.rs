//! Puts everything that the suite needs, apart from the library under test, into its executable.

mod header;
mod images;
mod recipes;

use std::env;
use std::path::PathBuf;

fn main() -> anyhow::Result<()> {
    let out_dir = PathBuf::from(env::var("OUT_DIR")?);
    header::translate(&out_dir)?;
    images::build(&out_dir)
}
