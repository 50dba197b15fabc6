//! Owning Rust wrappers over the liboffload C API.
//!
//! ```
//! use offload::{Argument, Buffer, Code, Context, Grid, Library, Program, Queue};
//!
//! # let folder = tempfile::tempdir()?;
//! # let path = folder.path().join("kernel.so");
//! # let mut cc = std::process::Command::new("cc");
//! # cc.current_dir(env!("CARGO_MANIFEST_DIR")).args(["-shared", "-fPIC", "-I../../include"]);
//! # assert!(cc.args(["../../examples/saxpy/kernel.c", "-o"]).arg(&path).status()?.success());
//! // OL_KERNEL(saxpy, uint32_t n, float a, const float *x, float *y), built for some device.
//! let image = std::fs::read(path)?;
//!
//! let library = Library::init()?;
//! let device = library.devices_for(&image)?[0];
//! let context = Context::new(&[device])?;
//! let queue = Queue::new(&context, device)?;
//! // SAFETY: the image has no constructors.
//! let program = unsafe { Program::load(&context, device, &image, &[]) }?;
//!
//! let x = Buffer::from_slice(&context, device, &[1.0_f32, 2.0, 3.0])?;
//! let y = Buffer::from_slice(&context, device, &[0.5_f32; 3])?;
//! let arguments = [3_u32.as_argument(), 2.0_f32.as_argument(), x.as_argument(), y.as_argument()];
//! // SAFETY: those are the kernel's parameters, and both buffers outlive the wait.
//! unsafe { program.kernel(c"saxpy")?.launch(Some(&queue), Grid::covering(3, 256), &arguments) }?;
//! queue.synchronize()?;
//! assert_eq!(y.to_vec()?, [2.5, 4.5, 6.5]);
//!
//! let error = program.kernel(c"daxpy").unwrap_err();
//! assert_eq!(error.code(), Code::NOT_FOUND);
//! # Ok::<(), Box<dyn std::error::Error>>(())
//! ```
//!
//! Only a [`Buffer`] borrows its parent: the library checks every handle, so using an object after its owner is gone
//! is an [`Error`], not undefined behaviour. What is `unsafe` is what the library cannot check: host memory
//! named by address, and a kernel's arguments.
//!
//! The default feature, `bundled`, builds a private copy of liboffload into the program. Without it, link
//! `liboffload.so`. [`sys`] has every function of the C API, wrapped or not.

pub mod activity;
mod buffer;
mod context;
mod device;
mod error;
mod guards;
pub mod image;
mod kernel;
mod library;
mod program;
mod query;
mod queue;
mod reservation;
mod transfer;

pub use buffer::{Argument, Buffer};
pub use context::{Allocation, Context, MemoryKind};
pub use device::{Backend, Device, LaunchLimits, Limit, Platform};
pub use error::{Code, Error, Result};
pub use guards::{Access, Fault};
pub use kernel::{Grid, Kernel, Parameter, WordPassing};
pub use library::{Library, Transport, serve};
#[cfg(feature = "bundled")]
use offload_capi as _;
pub use offload_sys as sys;
pub use program::{Global, Import, InitialValue, Program};
pub use queue::{Event, Queue};
pub use transfer::{Piece, Pitch, Place, Shape, copy, copy_batch, copy_strided};

/// An address on a device, or on the host.
pub type Address = usize;
