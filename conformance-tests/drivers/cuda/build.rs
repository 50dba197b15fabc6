fn main() {
    // The streams' threads outlive a `dlclose`, and the report of leaks belongs to the end of the process.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcuda.so.1,-z,nodelete");
    println!("cargo::rerun-if-changed=build.rs");
}
