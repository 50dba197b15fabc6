//! Valid values for every parameter of the API.

use std::cell::Cell;
use std::ffi::c_void;

use offload_api_tests::*;

use super::argument::Kind;

pub struct World {
    pub platform: Platform,
    pub device: Device,
    pub context: Context,
    pub queue: Queue,
    pub event: Event,
    pub untimed_event: Event,
    pub program: Program,
    pub kernel: Symbol,
    /// Four bytes.
    pub variable: Symbol,
    pub geometry: ol_kernel_launch_size_args_t,
    pub image: Image,
    /// A copy of the image that may be changed.
    pub draft: Memory,
    /// Eight bytes on the device.
    pub memory: Memory,
    /// Eight bytes on the host.
    pub host: Memory,
    output: Cell<u64>,
}

const BLANK: u64 = u64::from_ne_bytes([UNTOUCHED; 8]);

impl World {
    /// Makes one object of each kind, in a new context.
    pub fn new(on: &Fixture) -> Outcome<Self> {
        let on = on.other_context()?;
        let Fixture { platform, device, context, queue, .. } = on;
        let (program, event) = (on.load("basic")?, queue.event_with(OL_EVENT_FLAGS_ENABLE_PROFILING)?);
        let Launch { kernel, geometry, .. } = on.launch(program, "count")?;
        let (image, memory, host, output) =
            (on.image("basic"), on.alloc(8)?, Memory::zeroed(8), BLANK.into());
        let untimed_event = queue.event()?;
        untimed_event.sync()?;
        Ok(Self {
            platform,
            device,
            context,
            queue,
            event,
            untimed_event,
            program,
            kernel,
            variable: program.variable("counter")?,
            geometry,
            image,
            draft: Memory::host(image),
            memory,
            host,
            output,
        })
    }

    pub fn handles(&self) -> [(Kind, usize); 7] {
        [
            (Kind::Platform, self.platform.0),
            (Kind::Device, self.device.0),
            (Kind::Context, self.context.0),
            (Kind::Queue, self.queue.0),
            (Kind::Event, self.event.0),
            (Kind::Program, self.program.0),
            (Kind::Symbol, self.kernel.0),
        ]
    }

    pub fn image_start(&self) -> *const c_void {
        self.image.as_ptr().cast()
    }

    /// Room for any output of up to eight bytes.
    pub fn out<T>(&self) -> *mut T {
        self.output.as_ptr().cast()
    }

    /// Whether the output was written since this was last asked.
    pub fn take_output(&self) -> bool {
        self.output.replace(BLANK) != BLANK
    }
}
