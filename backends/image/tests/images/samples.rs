//! Builds the images.

use std::path::{Path, PathBuf};
use std::process::Command;
use std::sync::LazyLock;
use std::{env, fs};

use crate::Missing;

pub type Built = Result<Vec<u8>, Missing>;

pub const BY_HAND: &[u8] = include_bytes!("sources/by_hand.ptx");
pub const SAMPLE_C: &[u8] = include_bytes!("sources/sample.c");

/// Runs a tool in a fresh folder that holds `inputs`, and gives the file `out` that it leaves there.
pub fn run(tool: &str, arguments: &str, inputs: &[(&str, &[u8])]) -> Built {
    let folder = tempfile::tempdir().unwrap();
    inputs.iter().for_each(|(name, bytes)| fs::write(folder.path().join(name), bytes).unwrap());
    let mut command = Command::new(find(tool)?);
    let output = command.args(arguments.split_whitespace()).current_dir(&folder).output().unwrap();
    assert!(output.status.success(), "{command:?}: {}", String::from_utf8_lossy(&output.stderr));
    Ok(fs::read(folder.path().join("out")).unwrap())
}

fn find(tool: &str) -> Result<PathBuf, Missing> {
    let default = || Path::new(env!("CARGO_MANIFEST_DIR")).join("../../target/toolchains");
    let cuda = env::var_os("OFFLOAD_TOOLCHAINS").map_or_else(default, PathBuf::from).join("cuda/toolkit/bin");
    let path = if matches!(tool, "ptxas" | "fatbinary") { cuda.join(tool) } else { tool.into() };
    which::which(&path).map_err(|_| Missing(path.display().to_string()))
}

pub fn clang(arguments: &str, source: &[u8]) -> Built {
    run("clang-22", &format!("-Wall -Werror -O1 -o out {arguments} in"), &[("in", source)])
}

/// `sample.cu` as PTX for `architecture`.
pub fn ptx(architecture: &str) -> Built {
    static FOR_SM_80: LazyLock<Built> = LazyLock::new(|| {
        let flags = "-x cuda --cuda-device-only -nocudainc -nocudalib --cuda-path=. --offload-arch=sm_80 -S";
        clang(&format!("{flags} --cuda-feature=+ptx81"), include_bytes!("sources/sample.cu"))
    });
    let text = String::from_utf8(FOR_SM_80.clone()?).unwrap();
    Ok(text.replace(".target sm_80", &format!(".target {architecture}")).into())
}

pub fn assemble(flags: &str, ptx: &[u8]) -> Built {
    run("ptxas", &format!("{flags} -o out in.ptx"), &[("in.ptx", ptx)])
}

pub fn cubin(architecture: &str) -> Built {
    assemble(&format!("-arch {architecture}"), &ptx(architecture)?)
}

/// Each member is an architecture's number, such as `90a`, with a cubin or PTX.
pub fn fat_binary(flags: &str, members: &[(&str, &[u8])]) -> Built {
    let kind = |bytes: &[u8]| if bytes.starts_with(b"\x7fELF") { "elf" } else { "ptx" };
    let names: Vec<_> = members.iter().map(|(number, bytes)| format!("{number}.{}", kind(bytes))).collect();
    let mut arguments = format!("--64 --create out {flags}");
    let mut inputs = Vec::new();
    for (&(number, bytes), name) in members.iter().zip(&names) {
        arguments += &format!(" --image3=kind={},sm={number},file={name}", kind(bytes));
        inputs.push((&**name, bytes));
    }
    run("fatbinary", &arguments, &inputs)
}

/// Where the fields of a fat binary's first member lie.
pub mod first_member {
    pub const PADDED_SIZE: usize = 24;
    pub const COMPRESSED_SIZE: usize = 32;
    pub const FLAGS: usize = 56;
    pub const INFLATED_SIZE: usize = 72;
    pub const CUBIN: usize = 80;
}

/// A fat binary of one cubin, compressed with zstd as CUDA 13 would. CUDA 12.6 knows only LZ4.
pub fn zstd_fat_binary(number: &str, cubin: &[u8]) -> Built {
    let packed = ruzstd::encoding::compress_to_vec(cubin, ruzstd::encoding::CompressionLevel::Fastest);
    let mut bytes = [&fat_binary("", &[(number, cubin)])?[..first_member::CUBIN], &packed].concat();
    let members_size = bytes.len() - 16;
    put(&mut bytes, 8, members_size as u64);
    put(&mut bytes, first_member::PADDED_SIZE, packed.len() as u64);
    put(&mut bytes, first_member::COMPRESSED_SIZE, packed.len() as u64);
    put(&mut bytes, first_member::FLAGS, 0x8011);
    put(&mut bytes, first_member::INFLATED_SIZE, cubin.len() as u64);
    Ok(bytes)
}

pub fn put(bytes: &mut [u8], offset: usize, value: u64) {
    bytes[offset..][..8].copy_from_slice(&value.to_le_bytes());
}

pub fn shared_object(flags: &str) -> Built {
    clang(&format!("-x c -shared -fPIC -nostdlib {flags}"), SAMPLE_C)
}

pub fn code_object(target_id: &str) -> Built {
    let flags = "-x c --target=amdgcn-amd-amdhsa -nogpulib -fvisibility=protected -c";
    run(
        "ld.lld-19",
        "-shared in.o -o out",
        &[("in.o", &clang(&format!("{flags} -mcpu={target_id}"), SAMPLE_C)?)],
    )
}

pub fn bitcode(triple: &str) -> Built {
    clang(&format!("-x c --target={triple} -nogpulib -Qunused-arguments -emit-llvm -c"), SAMPLE_C)
}

/// A version 1 container for each image, one after the other.
pub fn containers(first: &[u8], second: &[u8]) -> Built {
    let arguments = "-o out --image=file=a.o,triple=x,kind=openmp --image=file=b.o,triple=y,kind=openmp";
    run("llvm-offload-binary-22", arguments, &[("a.o", first), ("b.o", second)])
}

/// No released tool writes version 2. Its entries are an image, metadata and another image.
pub fn version_2_container(image: &[u8]) -> Vec<u8> {
    let size = image.len() as u64;
    let header = [0x2_ad10_ff10, 152 + size + 4, 32, 3];
    let entry = |flags: u64, offset, size| [(flags << 32) | 0x1_0001, 0, 0, offset, size];
    let words = [&header[..], &entry(0, 152, size), &entry(1, 0, 0), &entry(0, 152 + size, 4)].concat();
    words.into_iter().flat_map(u64::to_le_bytes).chain(image.iter().chain(b"last").copied()).collect()
}
