//! The recording of one device: its reserved addresses, its folder and its report.

use std::collections::HashMap;
use std::fs::File;
use std::io::{self, Write};
use std::ops::Range;
use std::path::Path;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::Duration;

use offload::{Address, Code, Context};
use offload_process::sync::Mutex;
use offload_recording::{Folder, Record, Setup};

use super::module::Module;
use crate::device::Started;
use crate::error::{Error, Result};
use crate::report;
use crate::settings::RecordSettings;

/// Loaders, allocators and drivers leave these addresses alone, so they will be free for a replay too.
const QUIET: Address = 0x2000_0000_0000;
const QUIET_STEP: usize = 1 << 40;
const QUIET_PLACES: usize = 8;

pub struct Recorder {
    pub(super) device: &'static Started,
    pub(super) reserved: Range<Address>,
    pub(super) saves_outputs: bool,
    pub(super) folder: Mutex<Folder>,
    /// By [`Image::module`](crate::image::Image).
    modules: Mutex<HashMap<u64, Arc<Module>>>,
    report: Option<Mutex<Box<dyn Write + Send>>>,
    has_failed: AtomicBool,
}

impl Recorder {
    pub fn new(
        device: &'static Started,
        address: Option<Address>,
        settings: &RecordSettings,
    ) -> Result<Self> {
        if super::recorder_of(device).is_some() {
            return Err(Error::routine("it is being recorded already"));
        }
        if device.shares_memory() {
            return Err(Error::routine(
                "its kernels use the host's memory in place, and a recording cannot hold that",
            ));
        }
        let reserved = reserve(device, address, settings.memory_size)?;
        let folder = Folder::create(&settings.folder).map_err(Error::routine)?;
        let report: Option<Box<dyn Write + Send>> = match &settings.report_file {
            Some(name) => Some(Box::new(open_report(&settings.folder.join(name))?)),
            None => settings.reports.then(|| Box::new(io::stderr()) as _),
        };
        let recorder = Self {
            device,
            reserved,
            saves_outputs: settings.saves_outputs,
            folder: Mutex::new(folder),
            modules: Mutex::default(),
            report: report.map(Mutex::new),
            has_failed: AtomicBool::new(false),
        };
        recorder.note_images();
        Ok(recorder)
    }

    pub(super) fn is_running(&self) -> bool {
        !self.has_failed.load(Ordering::Relaxed)
    }

    /// The program's own work matters more than its recording, so a failure ends only that.
    pub(super) fn attempt<T>(&self, work: impl FnOnce() -> Result<T>) -> Option<T> {
        work()
            .inspect_err(|error| {
                if !self.has_failed.swap(true, Ordering::Relaxed) {
                    report::error(format_args!(
                        "the recording of device {} stops here: {error}",
                        self.device.number
                    ));
                }
            })
            .ok()
    }

    pub(super) fn note_images(&self) {
        let loaded = self.device.programs.modules();
        self.modules.lock().retain(|known, _| loaded.iter().any(|(module, ..)| module == known));
        for (number, library, index) in loaded {
            if !self.modules.lock().contains_key(&number)
                && let Some(program) = self.device.programs.program(number)
                && let Some(module) = self.attempt(|| Module::new(self.device, library, index, &program))
            {
                self.modules.lock().entry(number).or_insert(Arc::new(module));
            }
        }
    }

    /// Of libraries that share a kernel, the first runs it.
    pub(super) fn module_of(&self, key: usize) -> Result<Arc<Module>> {
        let loaded = self.device.programs.modules();
        let owner =
            loaded.iter().find(|(_, library, _)| library.kernels.iter().any(|kernel| kernel.key == key));
        let module = owner.and_then(|(number, ..)| self.modules.lock().get(number).cloned());
        module.ok_or_else(|| {
            Error::routine("a kernel was launched while its image was being loaded or unloaded")
        })
    }

    /// A line for each launch as it ends, so that a crash loses none.
    pub(super) fn report(&self, path: &Path, record: &Record, time: Duration) -> Result<()> {
        let Some(out) = &self.report else { return Ok(()) };
        let count = |count: u32| if count == 0 { "any".into() } else { count.to_string() };
        let [teams, threads] = match record.device.setup {
            Setup::Gpu { grid, block } => [grid[0], block[0]],
            Setup::Cpu { .. } => [record.launch.teams[0], record.launch.threads[0]],
        };
        let line = format!(
            "recorded {}: {}teams {}, threads {}, {} bytes, {time:.1?}\n",
            path.file_name().unwrap_or_default().display(),
            record.source.as_ref().map(|place| format!("{place}, ")).unwrap_or_default(),
            count(teams),
            count(threads),
            record.memory.iter().map(|memory| memory.size).sum::<usize>(),
        );
        let written = out.lock().write_all(line.as_bytes());
        written.map_err(|error| Error::routine(format_args!("cannot write the report: {error}")))
    }
}

/// Several processes may share it, as they do the folder.
fn open_report(path: &Path) -> Result<File> {
    let file = File::options().create(true).append(true).open(path);
    file.map_err(|error| Error::routine(format_args!("cannot write {path:?}: {error}")))
}

fn reserve(device: &Started, address: Option<Address>, size: usize) -> Result<Range<Address>> {
    device.environment.free_spares()?;
    let at = |address| device.environment.context().reserve(device.handle, address, size);
    let start = match address {
        Some(_) => at(address),
        None => {
            let quiet = (0..QUIET_PLACES).find_map(|place| at(Some(QUIET + place * QUIET_STEP)).ok());
            quiet.map_or_else(|| at(None), Ok)
        }
    };
    start.map(|start| start..start + size.next_multiple_of(Context::RESERVATION_UNIT)).map_err(explain)
}

pub(super) fn explain(error: offload::Error) -> Box<Error> {
    match error.code() {
        Code::UNSUPPORTED => Error::routine(
            "only local CPU and CUDA devices can put memory at the addresses that a recording needs",
        ),
        _ => error.into(),
    }
}
