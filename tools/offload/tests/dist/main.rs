//! Each way to get the runtime, installed outside the checkout and put to work. `cargo xtask test dist` runs these.
//!
//! The bindings' suite does the same for the wheel.

#[path = "../support/mod.rs"]
mod support;

use std::path::{Path, PathBuf};
use std::process::Command;
use std::{env, fs};

use support::{CLANG, Expect, Scratch, fixture, isolated};

fn checkout() -> PathBuf {
    Path::new(env!("CARGO_MANIFEST_DIR")).join("../..")
}

fn given(variable: &str) -> PathBuf {
    env::var_os(variable).expect("run `cargo xtask test dist`").into()
}

/// Runs the OpenMP example through `offload`, and the C one through pkg-config, with nothing but what is in `lib`.
fn do_the_main_jobs(scratch: &Scratch, offload: &Path, lib: &Path) {
    let in_scratch = |program: &Path| {
        let mut command = isolated(program);
        command.current_dir(scratch.path("")).env("PKG_CONFIG_PATH", lib.join("pkgconfig"));
        command
    };
    let (examples, tool) = (checkout().join("examples"), |name: &str| in_scratch(name.as_ref()));
    let openmp =
        ["-O2", "-fopenmp", "-fopenmp-version=52", "-fopenmp-targets=x86_64-pc-linux-gnu", "-o", "heat"];
    tool(CLANG).args(openmp).arg(examples.join("heat.c")).arg("-lm").succeeds();
    // Only this runtime has such a device, and its server is the installed command.
    let mut run = in_scratch(offload);
    run.env("OFFLOAD_BACKENDS", "remote").env("OFFLOAD_REMOTE", "local").env("OFFLOAD_REMOTE_TIMEOUT", "0");
    let output = run.env("OMP_NUM_THREADS", "1").args(["run", "--", "./heat"]).succeeds();
    assert!(output.contains("on device 0 of 1") && output.contains("result matches"), "{output}");

    fs::write(scratch.path("flags"), tool("pkg-config").args(["--cflags", "--libs", "offload"]).succeeds())
        .unwrap();
    tool("cc")
        .args(["-shared", "-fPIC", "-o", "kernel.so"])
        .arg(examples.join("saxpy/kernel.c"))
        .arg("@flags")
        .succeeds();
    tool("cc").args(["-o", "saxpy"]).arg(examples.join("saxpy/saxpy.c")).arg("@flags").succeeds();
    in_scratch(&scratch.path("saxpy")).env("LD_LIBRARY_PATH", lib).arg("kernel.so").succeeds();
}

#[test]
fn the_tarball_works_wherever_it_is_unpacked() {
    let scratch = Scratch::new();
    let tree = scratch.path("some where");
    fs::create_dir(&tree).unwrap();
    isolated("tar")
        .args(["--strip-components=1", "-xf"])
        .arg(given("OFFLOAD_TARBALL"))
        .current_dir(&tree)
        .succeeds();
    do_the_main_jobs(&scratch, &tree.join("bin/offload"), &tree.join("lib"));
    assert!(fs::read_to_string(tree.join("share/doc/offload/LICENSE")).unwrap().contains("Apache"));
}

#[test]
fn the_debian_package_installs_beside_llvms_and_leaves_nothing_behind() {
    let scratch = Scratch::new();
    let (root, usr) = (scratch.path("root"), scratch.path("root/usr"));
    fs::create_dir_all(root.join("var/lib/dpkg")).unwrap();
    let dpkg = |action: &str| {
        let mut dpkg = isolated("dpkg");
        dpkg.env("PATH", "/usr/sbin:/usr/bin:/sbin:/bin").arg("--root").arg(&root);
        dpkg.args(["--log=/dev/null", "--force-not-root", "--force-depends", action]);
        dpkg
    };
    dpkg("--install").arg(given("OFFLOAD_DEB")).succeeds();
    do_the_main_jobs(&scratch, &usr.join("bin/offload"), &usr.join("lib/x86_64-linux-gnu"));
    // The compiler's own folders are enough.
    let mut cc = isolated("cc");
    cc.arg("-I").arg(usr.join("include")).arg("-L").arg(usr.join("lib/x86_64-linux-gnu"));
    cc.arg(checkout().join("examples/saxpy/saxpy.c"))
        .args(["-loffload", "-o"])
        .arg(scratch.path("plain"))
        .succeeds();
    let mut cmake = isolated("cmake");
    cmake
        .env("CMAKE_PREFIX_PATH", &usr)
        .arg("-S")
        .arg(fixture("consumer"))
        .arg("-B")
        .arg(scratch.path("build"));
    cmake.succeeds();
    isolated("cmake").arg("--build").arg(scratch.path("build")).succeeds();

    // Outside its own folder it has no file with the name of one of LLVM's, and no link that leads nowhere.
    let name = |path: &str| Path::new(path).file_name().map(ToOwned::to_owned);
    let llvm = isolated("dpkg").args(["--listfiles", "liboffload-22", "liboffload-22-dev"]).succeeds();
    let taken: Vec<_> =
        llvm.lines().filter(|path| path.contains(".so") || path.contains("/bin/")).map(name).collect();
    assert!(taken.contains(&name("libomptarget.so.22.1")));
    for path in dpkg("--listfiles").arg("offload").succeeds().lines() {
        assert!(path.starts_with("/usr/lib/offload") || !taken.contains(&name(path)), "{path}");
        assert!(root.join(&path[1..]).exists(), "{path}");
    }
    dpkg("--remove").arg("offload").succeeds();
    assert!(!usr.exists());
}

/// The repository is made from the files as they are, less those that git ignores.
#[test]
#[ignore = "it builds everything again, which CI has no time for; pass --include-ignored"]
fn a_clone_builds_a_tree_that_outlives_it() {
    let scratch = Scratch::new();
    let (repository, clone, tree) =
        (scratch.path("offload.git"), scratch.path("clone"), scratch.path("tree"));
    isolated("git").args(["init", "--bare"]).arg(&repository).succeeds();
    for step in [["add", "--all"], ["commit", "--message=Hold the files as they are"]] {
        let mut git = isolated("git");
        git.env("GIT_DIR", &repository).env("GIT_WORK_TREE", checkout()).current_dir(checkout());
        git.args(["-c", "user.name=Test", "-c", "user.email=test@example.invalid"]).args(step).succeeds();
    }
    isolated("git").arg("clone").arg(format!("file://{}", repository.display())).arg(&clone).succeeds();

    // To save minutes, the clone is not optimised, and the xtask that builds it is the one that is built already.
    // It gives way to the suites that run beside it.
    let mut xtask = Command::new("nice");
    xtask
        .arg("--adjustment=19")
        .arg(given("OFFLOAD_XTASK"))
        .current_dir(&clone)
        .env("CARGO_TARGET_DIR", clone.join("target"));
    for (setting, value) in
        [("OPT_LEVEL", "0"), ("LTO", "off"), ("CODEGEN_UNITS", "4"), ("INCREMENTAL", "false")]
    {
        xtask.env(format!("CARGO_PROFILE_RELEASE_{setting}"), value);
    }
    xtask.args(["install", "--prefix"]).arg(&tree).succeeds();
    fs::remove_dir_all(clone).unwrap();
    do_the_main_jobs(&scratch, &tree.join("bin/offload"), &tree.join("lib"));
}
