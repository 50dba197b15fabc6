//! What an image offers, whatever its format.

use crate::Error;

/// The variables through which LLVM's GPU C library reaches its server, in old and new releases.
const RPC_CLIENTS: [&str; 2] = ["__llvm_libc_rpc_client", "__llvm_rpc_client"];

#[derive(Clone, Debug, Default, PartialEq, Eq)]
pub struct Symbols {
    pub kernels: Vec<Kernel>,
    pub globals: Vec<Global>,
}

/// An entry that can be launched. In a CPU image that is every exported function.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Kernel {
    pub name: Box<[u8]>,
    /// `None` where the image does not tell.
    pub parameters: Option<Vec<Parameter>>,
}

/// Where an argument lies in a kernel's block of arguments.
#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub struct Parameter {
    pub offset: usize,
    pub size: usize,
}

/// A variable that can be found by name once the image is loaded.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct Global {
    pub name: Box<[u8]>,
    pub size: usize,
    /// Into the bytes that were parsed. `None` in `.bss`, in PTX and in compressed code.
    pub image_offset: Option<usize>,
    /// Whether the host may write it after loading, as it may NVIDIA's constant memory.
    pub is_writable: bool,
}

impl Symbols {
    pub(crate) fn without_rpc(self) -> Result<Self, Error> {
        match RPC_CLIENTS.into_iter().find(|name| self.global(name.as_bytes()).is_some()) {
            Some(name) => Err(Error::NeedsRpc(name)),
            None => Ok(self),
        }
    }

    pub fn global(&self, name: &[u8]) -> Option<&Global> {
        self.globals.iter().find(|global| *global.name == *name)
    }
}
