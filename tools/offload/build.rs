//! Links the liboffload that `OFFLOAD_ARCHIVE` names, which is optimised already. To do that again takes a minute.

use std::env;
use std::path::PathBuf;

fn main() {
    println!("cargo::rerun-if-env-changed=OFFLOAD_ARCHIVE");
    let Some(archive) = env::var_os("OFFLOAD_ARCHIVE").map(PathBuf::from) else { return };
    let (folder, name) = archive.parent().zip(archive.file_name()).expect("OFFLOAD_ARCHIVE names a file");
    println!("cargo::rerun-if-changed={}", archive.display());
    println!("cargo::rustc-link-search=native={}", folder.display());
    println!("cargo::rustc-link-lib=static:+verbatim={}", name.display());
    // Each half keeps a few symbols of the standard library, which are alike since one compiler made both.
    println!("cargo::rustc-link-arg-bins=-Wl,--allow-multiple-definition");
}
