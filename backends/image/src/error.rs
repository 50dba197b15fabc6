use crate::nvidia::Capability;

/// Why some bytes are not a usable image.
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("the image is empty")]
    Empty,
    #[error("the image is {0}, not an ELF file")]
    OtherFormat(&'static str),
    #[error("the image is {0}, not an ELF file, PTX text or a CUDA fat binary")]
    NotAnImage(&'static str),
    #[error("the image is cut short: it has {size} bytes, but its {part} needs {needed}")]
    Truncated { part: &'static str, needed: u64, size: usize },
    #[error("the image has no section that lists its symbols; do not strip its section headers")]
    NoSymbols,
    #[error("the image is damaged: {0}")]
    Damaged(&'static str),
    #[error("the image is not a readable 64-bit little-endian ELF file: {0}")]
    Unreadable(#[from] object::read::Error),
    #[error("the image's PTX cannot be read: line {line} lacks {expected}")]
    Ptx { line: usize, expected: &'static str },
    #[error("the image is for {image}, but the device is {device}; rebuild with --offload-arch={device}")]
    WrongArchitecture { image: String, device: Capability },
    #[error(
        "the image is LLVM bitcode, which this runtime does not compile; \
         rebuild without -fopenmp-target-jit or -emit-llvm, and link it"
    )]
    Bitcode,
    #[error("the image is SPIR-V, which this runtime does not compile; rebuild with --offload-arch")]
    SpirV,
    #[error("the image is a relocatable cubin; link it with nvlink, or rebuild without -c and -rdc")]
    Unlinked,
    #[error(
        "the image defines {0}, so it needs the GPU C library's RPC server, which this runtime lacks; \
         rebuild with -nogpulibc, and without -lc or -lcgpu for the device"
    )]
    NeedsRpc(&'static str),
}
