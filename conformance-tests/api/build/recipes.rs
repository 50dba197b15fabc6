//! How each back end's images are made.

use std::env;
use std::path::{Path, PathBuf};
use std::process::Command;

const CLANG: &str = "clang-22";
const LINKER: &str = "ld.lld-22";
const PACKAGER: &str = "llvm-offload-binary-22";
const COMPILE: &str = "-Wall -Werror -Ikernels -I../../include $SOURCE -o $IMAGE";

/// A command line, or what this machine lacks to run it.
type Tool = Result<Vec<String>, String>;

pub struct Recipe {
    /// The end of the back end's enumerator in `ol_platform_backend_t`.
    pub backend: &'static str,
    /// A variant of the suite's `Format`.
    pub format: &'static str,
    /// Files and folders in `kernels/`.
    pub sources: &'static [&'static str],
    /// Makes `$IMAGE` from `$SOURCE`, or from `$STEM.FORMAT`, which an earlier recipe made of that source.
    pub command: Tool,
}

pub fn all() -> Vec<Recipe> {
    let command = with(&Ok(vec!["cc".into()]), &format!("-shared -fPIC {COMPILE}"));
    let mut recipes = vec![Recipe { backend: "HOST", format: "Native", sources: &[".", "cpu"], command }];
    recipes.extend(cuda());
    recipes.extend(amdgpu());
    recipes
}

fn cuda() -> Vec<Recipe> {
    const TRIPLE: &str = "nvptx64-nvidia-cuda";
    let architecture = variable("OFFLOAD_CUDA_ARCH").unwrap_or_else(|| "sm_90".into());
    let number = architecture.trim_start_matches("sm_");
    let other = if number.starts_with('7') { "sm_60" } else { "sm_70" };
    println!("cargo::rustc-env=CUDA_ARCHITECTURE={architecture}");
    println!("cargo::rustc-env=OTHER_CUDA_ARCHITECTURE={other}");

    let toolkit = toolchains().join("cuda/toolkit");
    println!("cargo::rerun-if-changed={}", toolkit.display());
    let target = format!("--target={TRIPLE} -O2 -ffreestanding -nogpulib {COMPILE}");
    let clang = with(&program(CLANG.as_ref()), &target);
    let packer = clang.clone().and(program(&toolkit.join("bin/fatbinary")));
    let linker = packer.clone().and(clang.clone()).map(|mut words| {
        words.extend([format!("--cuda-path={}", toolkit.display()), "-nostdlib".into()]);
        words
    });

    // PTX 7.8 knows architectures up to sm_90, and suits older drivers than 8.7 does.
    let version = if number.trim_end_matches(char::is_alphabetic).len() > 2 { 87 } else { 78 };
    let text = format!("-march={architecture} --cuda-feature=+ptx{version}");
    let pack = |options: &str| with(&packer, &format!("--64 --create=$IMAGE {options}"));
    let own = format!("--image3=kind=elf,sm={number},file=$STEM.Native");
    let foreign = format!("--image3=kind=elf,sm={},file=$STEM.OtherArchitecture", &other[3..]);
    let ptx = format!("--image3=kind=ptx,sm={number},file=$STEM.Text");
    let contents = ["Text", "Bitcode"].map(|format| format!("--image=file=$STEM.{format},triple={TRIPLE}"));
    let container = with(&clang.clone().and(program(PACKAGER.as_ref())), &contents.join(" "));

    let recipe = |format, sources, command| Recipe { backend: "CUDA", format, sources, command };
    vec![
        recipe("Native", &[".", "gpu"], with(&linker, &format!("-march={architecture}"))),
        recipe("Text", &[".", "gpu", "cuda", "cpu/unresolved.c"], with(&clang, &format!("{text} -S"))),
        recipe("Bitcode", &["basic.c"], with(&clang, &format!("{text} -c -emit-llvm"))),
        recipe("Container", &["basic.c"], with(&container, "-o $IMAGE")),
        recipe("OtherArchitecture", &["basic.c"], with(&linker, &format!("-march={other}"))),
        recipe("Fat", &["basic.c"], pack(&format!("--compress=false {foreign} {own} {ptx}"))),
        recipe("CompressedFat", &["basic.c"], pack(&format!("--compress-all {foreign} {own}"))),
        recipe("FatText", &["basic.c"], pack(&format!("--compress-all {foreign} {ptx}"))),
    ]
}

fn amdgpu() -> Vec<Recipe> {
    let architecture = variable("OFFLOAD_AMDGPU_ARCH").unwrap_or_else(|| "gfx90a".into());
    let other = if architecture.starts_with("gfx908") { "gfx906" } else { "gfx908" };
    println!("cargo::rustc-env=AMDGPU_ARCHITECTURE={architecture}");
    println!("cargo::rustc-env=OTHER_AMDGPU_ARCHITECTURE={other}");

    // For this target clang hides variables unless told otherwise, and no loader finds a hidden one.
    let target = "--target=amdgcn-amd-amdhsa -O2 -ffreestanding -nogpulib -fvisibility=protected";
    let clang = with(&program(CLANG.as_ref()), &format!("{target} {COMPILE}"));
    let linker = with(&clang.clone().and(program(LINKER.as_ref())).and(clang.clone()), "-nostdlib");
    let link = |processor: &str, version: u32| {
        with(&linker, &format!("-mcpu={processor} -mcode-object-version={version}"))
    };

    let recipe = |format, sources, command| Recipe { backend: "AMDGPU", format, sources, command };
    vec![
        // Version 5 suits older runtimes than clang's default does.
        recipe("Native", &[".", "gpu", "amdgpu"], link(&architecture, 5)),
        recipe("OlderVersion", &["basic.c"], link(&architecture, 4)),
        recipe("NewerVersion", &["basic.c"], link(&architecture, 6)),
        recipe("OtherArchitecture", &["basic.c"], link(other, 5)),
        recipe("Unlinked", &["basic.c"], with(&clang, &format!("-mcpu={architecture} -c"))),
        recipe("Bitcode", &["basic.c"], with(&clang, &format!("-mcpu={architecture} -c -emit-llvm"))),
    ]
}

fn variable(name: &str) -> Option<String> {
    println!("cargo::rerun-if-env-changed={name}");
    env::var(name).ok()
}

fn toolchains() -> PathBuf {
    variable("OFFLOAD_TOOLCHAINS").unwrap_or_else(|| "../../target/toolchains".into()).into()
}

fn program(path: &Path) -> Tool {
    match Command::new(path).arg("--version").output() {
        Ok(_) => Ok(vec![path.display().to_string()]),
        Err(_) => {
            // While there is no such file cargo runs this script each time, and so notices an installation.
            println!("cargo::rerun-if-changed={}", path.display());
            Err(format!("the suite was built without {}", path.display()))
        }
    }
}

fn with(tool: &Tool, arguments: &str) -> Tool {
    Ok(tool.clone()?.into_iter().chain(arguments.split_whitespace().map(Into::into)).collect())
}
