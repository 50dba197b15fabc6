fn main() {
    // The streams' threads outlive a `dlclose`, and the report of leaks belongs to the end of the process.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libcuda.so.1,-z,nodelete");
    // Registering a thread-local destructor takes the loader's lock, which a library's constructor holds while it
    // waits for a stream. With this weak symbol renamed away, std uses a pthread key instead.
    println!("cargo::rustc-cdylib-link-arg=-Wl,--wrap=__cxa_thread_atexit_impl");
    println!("cargo::rerun-if-changed=build.rs");
}
