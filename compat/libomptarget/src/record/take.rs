//! One construct on a device that is being recorded.
//!
//! A launch is written down before its kernel runs, and again with its outputs. So a kernel that crashes can be replayed too.

use std::cell::Cell;
use std::path::PathBuf;
use std::time::Instant;

use offload_recording::{self as format, Files, Folder, Memory, Packer, Piece, Record, Setup, Word};

use super::inventory::Inventory;
use super::module::Module;
use super::{Recorder, VARIABLES};
use crate::abi::Launch;
use crate::construct::Construct;
use crate::error::{Error, Result};
use crate::libomp;
use crate::region::Region;
use crate::turnstile::Turn;

pub struct Take {
    recorder: &'static Recorder,
    running: Cell<Option<Running>>,
    _turn: Option<Turn<'static>>,
}

struct Running {
    record: Record,
    path: PathBuf,
    since: Instant,
}

impl Take {
    /// Waits for the construct's turn.
    #[cold]
    pub fn of(construct: &Construct) -> Option<Self> {
        let _turn = super::turn(construct.device);
        Some(Self { recorder: super::recorder_of(construct.device)?, running: Cell::new(None), _turn })
    }

    /// The region's data is on the device, and `words` are its kernel's arguments.
    #[cold]
    pub fn before_kernel(&self, region: &Region, launch: &Launch, words: &[usize]) {
        self.running.set(self.recorder.attempt(|| self.write_inputs(region, launch, words)));
    }

    #[cold]
    pub fn after_kernel(&self) {
        if let Some(running) = self.running.take() {
            self.recorder.attempt(|| self.write_outputs(running));
        }
    }

    fn write_inputs(&self, region: &Region, launch: &Launch, words: &[usize]) -> Result<Running> {
        let (device, module) = (self.recorder.device, self.recorder.module_of(region.key)?);
        let kernel = device.programs.kernel_name(region.key).unwrap_or_default();
        let inventory = Inventory::take(self.recorder, &module, &region.clauses, &region.privates, words);
        let variable = |name: &str| Some((name.into(), std::env::var(name).ok()?));
        let description = format::Device {
            number: device.number as u32,
            architecture: offload::image::Image(module.image()).architecture()?,
            variables: VARIABLES.into_iter().filter_map(variable).collect(),
            setup: setup(region, launch, &module)?,
        };

        let (mut folder, mut files) = (self.recorder.folder.lock(), Files::new());
        let file = folder.store(module.image(), "image", &mut files).map_err(Error::routine)?;
        let memory = self.store_inputs(inventory, &mut folder, &mut files)?;
        let indirect = module.library.indirect.iter().map(|entry| format::Indirect {
            address: Word(entry.host.start),
            size: entry.host.len(),
            variable: entry.name.to_string_lossy().into(),
        });
        let record = Record {
            // SAFETY: the launch is the region's, which has yet to end.
            source: unsafe { launch.maps.place(region.construct.source, Some(&kernel)) },
            kernel,
            device: description,
            image: format::Image { file, indirect: indirect.collect() },
            launch: launch.to_record(words),
            memory,
            files,
        };
        let path = folder.add(&record).map_err(Error::routine)?;
        Ok(Running { record, path, since: Instant::now() })
    }

    fn store_inputs(
        &self,
        inventory: Inventory<'_>,
        folder: &mut Folder,
        files: &mut Files,
    ) -> Result<Vec<Memory>> {
        let entries = inventory.entries;
        let mut loaded =
            store(folder, files, entries.values().filter_map(|entry| entry.loaded).map(Ok))?.into_iter();
        let contents =
            entries.iter().map(|(&address, entry)| super::read(self.recorder.device, address, entry.size));
        let before = store(folder, files, contents)?;
        let memory = entries.into_iter().zip(before).map(|((address, entry), before)| Memory {
            name: entry.name,
            kind: entry.kind,
            address: Word(address),
            size: entry.size,
            loaded: entry.loaded.and_then(|_| loaded.next()),
            before,
            after: None,
        });
        Ok(memory.collect())
    }

    fn write_outputs(&self, Running { mut record, path, since }: Running) -> Result<()> {
        let time = since.elapsed();
        if self.recorder.saves_outputs {
            let mut folder = self.recorder.folder.lock();
            let contents =
                record.memory.iter().map(|it| super::read(self.recorder.device, it.address.0, it.size));
            let after = store(&mut folder, &mut record.files, contents)?;
            record.memory.iter_mut().zip(after).for_each(|(memory, after)| memory.after = Some(after));
            folder.replace(&path, &record).map_err(Error::routine)?;
        }
        self.recorder.report(&path, &record, time)
    }
}

/// Holds only one of the contents at a time.
fn store<B: AsRef<[u8]>>(
    folder: &mut Folder,
    files: &mut Files,
    contents: impl Iterator<Item = Result<B>>,
) -> Result<Vec<Piece>> {
    let mut packer = Packer::new(folder, files);
    for bytes in contents {
        packer.add(bytes?.as_ref()).map_err(Error::routine)?;
    }
    packer.finish().map_err(Error::routine)
}

fn setup(region: &Region, launch: &Launch, module: &Module) -> Result<Setup> {
    let (device, alone) = (region.construct.device, libomp::is_alone());
    if let Some((gpu, traits)) = device.gpu.as_ref().zip(device.programs.kernel(region.key)?.gpu) {
        let (grid, block) = gpu.geometry(&traits, launch)?;
        return Ok(Setup::Gpu { grid, block });
    }
    let (teams, teams_thread_limit) = libomp::default_league();
    // See `libomp::leave_team`.
    let has_one_thread = !alone && !libomp::is_helper_thread();
    Ok(Setup::Cpu {
        image_address: Word(module.addresses.start),
        image_size: module.addresses.len(),
        libomp: libomp::path().map(|path| path.to_string_lossy().into()),
        threads: if has_one_thread { 1 } else { libomp::default_team_size() as u32 },
        teams,
        teams_thread_limit,
    })
}
