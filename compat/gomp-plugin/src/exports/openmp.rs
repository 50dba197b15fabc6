//! OpenMP regions. With no `async_run`, as in GCC's plugin, libgomp runs a `nowait` region before it goes on.

use std::ffi::c_int;

use offload::Address;

use crate::abi::Bounds;
use crate::error::or_exit;
use crate::machine::session;
use crate::session::Code;

#[unsafe(no_mangle)]
unsafe extern "C" fn GOMP_OFFLOAD_run(
    device: c_int,
    function: usize,
    variables: Address,
    bounds: *const isize,
) {
    // SAFETY: libgomp passes a region of this device, and what it has made for it.
    or_exit(format_args!("run an OpenMP region on device {device}"), || unsafe {
        let session = session(device)?;
        match &session.code {
            Code::Cpu(cpu) => cpu.run_openmp(&session, function, variables, bounds),
            Code::Cuda(cuda) => cuda.run_openmp(&session, function, variables, Bounds::read(bounds)),
        }
    });
}
