/// Why some bytes are not a usable image, or a variable in one cannot be read or written.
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
    WrongArchitecture { image: String, device: String },
    #[error(
        "the image is LLVM bitcode, which this runtime does not compile; \
         rebuild without -fopenmp-target-jit or -emit-llvm, and link it"
    )]
    Bitcode,
    #[error("the image is SPIR-V, which this runtime does not compile; rebuild with --offload-arch")]
    SpirV,
    #[error("the image is a relocatable cubin; link it with nvlink, or rebuild without -c and -rdc")]
    Unlinked,
    #[error("the image is an object file; link it with ld.lld -shared, or rebuild without -c")]
    UnlinkedCodeObject,
    #[error(
        "the image has code object version {0}, and only 5 and 6 are known; rebuild with -mcode-object-version=5"
    )]
    CodeObjectVersion(u32),
    #[error(
        "the image defines {0}, so it needs the GPU C library's RPC server, which this runtime lacks; \
         rebuild with -nogpulibc, and without -lc or -lcgpu for the device"
    )]
    NeedsRpc(&'static str),
    #[error("the image is {0}, whose symbols cannot be read until it is compiled")]
    Uncompiled(&'static str),
    #[error("the file is {0}, not a program, a library, an object file or a device image")]
    NotAProgram(&'static str),
    #[error("the offload container has version {0}; only 1 and 2 are known")]
    ContainerVersion(u32),
    #[error(
        "the image's kernels follow version {0} of <offload/device.h>'s contract, and only 1 is known; \
         rebuild them with this runtime's header"
    )]
    KernelContract(u32),
    #[error("the image has no global variable {0:?}")]
    NoVariable(String),
    #[error("the variable {name:?} has {size} bytes, but the value has {given}")]
    WrongSize { name: String, size: usize, given: usize },
    #[error("the variable {name:?} {why}")]
    OutOfReach { name: String, why: &'static str },
}
