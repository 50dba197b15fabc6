fn main() {
    // The queues' threads outlive a `dlclose`, and the report of leaks belongs to the end of the process.
    println!("cargo::rustc-cdylib-link-arg=-Wl,-soname,libhsa-runtime64.so.1,-z,nodelete");
    // Registering a thread-local destructor takes the loader's lock, which a library's constructor holds while it
    // waits for a signal. With this weak symbol renamed away, std uses a pthread key instead.
    println!("cargo::rustc-cdylib-link-arg=-Wl,--wrap=__cxa_thread_atexit_impl");

    // Only lld takes a version script beside rustc's own, and it is the default linker on this target alone.
    println!("cargo::rustc-check-cfg=cfg(versioned)");
    if std::env::var("TARGET").is_ok_and(|target| target == "x86_64-unknown-linux-gnu") {
        println!("cargo::rustc-cfg=versioned");
        println!(
            "cargo::rustc-cdylib-link-arg=-Wl,--version-script={}/versions.map",
            env!("CARGO_MANIFEST_DIR")
        );
    }
    println!("cargo::rerun-if-changed=versions.map");
}
