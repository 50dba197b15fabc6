//! Runs a recorded launch the way its program's would run: as a region of a registered library, with plain words for arguments.

mod memory;
mod process;
pub mod raw;
mod shape;

use std::ffi::CString;
use std::os::unix::net::UnixStream;
use std::path::Path;
use std::time::Instant;

use offload_recording::protocol::{Answer, Channel, Open, Request, Run, Shape, Summary};
use offload_recording::{Record, Recording};

use self::memory::Stage;
use crate::abi::{Launch, Literals, Source};
use crate::construct::{Construct, Kind};
use crate::device::Started;
use crate::error::{Error, Result};
use crate::image::Kernel;
use crate::library::{IndirectEntry, KernelEntry, Library};
use crate::{devices, region, registry};

/// What stands for the kernel, in place of an address in its program.
const KEY: usize = 1;

/// Answers `offload replay` until it hangs up.
///
/// # Safety
/// The process is there for this alone, and has one thread. It runs the recording's code.
pub unsafe fn serve(socket: UnixStream) -> std::io::Result<()> {
    fn answer<T>(outcome: Result<T>) -> Answer<T> {
        // SAFETY: null means every stream. What the kernel printed comes before what is said about it.
        unsafe { libc::fflush(std::ptr::null_mut()) };
        outcome.map_err(|error| error.to_string())
    }

    let mut channel = Channel::new(socket);
    // SAFETY: as promised.
    let replay = match unsafe { Replay::open(&channel.receive()?) } {
        Ok(replay) => replay,
        Err(error) => return channel.send(&answer::<Summary>(Err(error))),
    };
    channel.send(&answer(replay.summary()))?;
    loop {
        match channel.receive()? {
            Request::Run(shape) => channel.send(&answer(replay.run(shape))),
            Request::Compare => channel.send(&answer(replay.stage.compare())),
        }?;
    }
}

struct Replay {
    record: Record,
    device: &'static Started,
    kernel: Kernel,
    stage: Stage,
}

impl Replay {
    /// # Safety
    /// As for [`serve`].
    unsafe fn open(request: &Open) -> Result<Self> {
        let recording = Recording::open(Path::new(&request.path)).map_err(Error::routine)?;
        let record = &recording.record;
        // SAFETY: as promised.
        unsafe { process::prepare(&record.device, request) }?;
        registry::adopt(library_of(&recording)?);

        let count = devices::count();
        let number =
            request.device.or(Some(record.device.number).filter(|&it| (it as usize) < count)).unwrap_or(0);
        let device = devices::known().nth(number as usize).ok_or_else(|| match count {
            0 => Error::routine(format_args!(
                "it is for {}, and {}",
                record.device.architecture,
                devices::why_none().0
            )),
            _ => Error::routine(format_args!(
                "there is no device {number}: its image runs on devices 0 to {}",
                count - 1
            )),
        })?;
        // Before the image is loaded, which might take those addresses.
        let context = memory::place_fixed(device.handle, &record.memory)?;
        let device = device.ready()?;
        let kernel = device.programs.kernel(KEY)?;
        let stage = Stage::new(device, context, &kernel, &recording)?;
        Ok(Self { record: recording.record, device, kernel, stage })
    }

    fn summary(&self) -> Result<Summary> {
        let (teams, threads, useful_threads) = self.freedom()?;
        Ok(Summary {
            kernel: self.record.kernel.clone(),
            source: self.record.source.clone(),
            device: self.device.number,
            architecture: self.record.device.architecture.clone(),
            has_outputs: self.record.memory.iter().all(|memory| memory.after.is_some()),
            teams,
            threads,
            useful_threads,
        })
    }

    fn run(&self, shape: Shape) -> Result<Run> {
        self.stage.reset()?;
        let mut request = self.record.launch.clone();
        request.arguments.iter_mut().for_each(|word| word.0 = self.stage.relocation.word(word.0));
        self.reshape(&mut request, shape);
        let mut literals = Literals::default();
        let launch = Launch::from_record(&request, &mut literals);
        let shape = match self.device.gpu.as_ref().zip(self.kernel.gpu) {
            Some((gpu, traits)) => {
                let (grid, block) = gpu.geometry(&traits, &launch)?;
                Shape { teams: Some(grid[0]), threads: Some(block[0]) }
            }
            None => shape,
        };
        let start = Instant::now();
        // SAFETY: whoever replays a recording trusts it.
        unsafe { launch_on(self.device, KEY, &launch) }?;
        Ok(Run { time: start.elapsed(), shape })
    }
}

/// # Safety
/// The arguments are what the kernel that `key` stands for expects.
unsafe fn launch_on(device: &'static Started, key: usize, launch: &Launch) -> Result<()> {
    let construct = Construct { kind: Kind::Region, source: Source::UNKNOWN, nowait: false, device };
    // SAFETY: as promised.
    unsafe { region::run_in_company(construct, key, launch) }
}

fn library_of(recording: &Recording) -> Result<Library> {
    let mut library = Library::default();
    library.images.push(recording.image().to_vec().into());
    library.kernels.push(KernelEntry {
        key: KEY,
        name: symbol(&recording.record.kernel)?,
        signature: Default::default(),
    });
    for entry in &recording.record.image.indirect {
        let host = entry.address.0..entry.address.0 + entry.size;
        library.indirect.push(IndirectEntry { host, name: symbol(&entry.variable)? });
    }
    Ok(library)
}

fn symbol(name: &str) -> Result<CString> {
    CString::new(name).map_err(|_| Error::routine(format_args!("{name:?} cannot be the name of a symbol")))
}
