//! `offload inspect`: the device images in a file, and which devices take them.

mod display;
mod openmp;

use std::collections::HashMap;
use std::fs;
use std::path::Path;

use anyhow::{Context, Result, bail, ensure};
use offload::image::{self, Image, Symbols};
use offload::{Device, Library};
use offload_names::demangled;
use serde::Serialize;

use crate::devices::{Unavailable, backend_name};
use crate::text::{self, harmless};

/// How much of each variable's value is reported.
const PREVIEW_SIZE: usize = 32;

#[derive(Serialize)]
struct Report {
    images: Vec<ImageEntry>,
    unavailable: Vec<Unavailable>,
}

#[derive(Serialize)]
struct ImageEntry {
    offset: usize,
    size_bytes: usize,
    #[serde(flatten)]
    identity: Identity,
    /// Why the kernels and globals are not listed.
    problem: Option<String>,
    kernels: Vec<KernelEntry>,
    globals: Vec<GlobalEntry>,
    devices: Vec<Verdict>,
}

#[derive(Serialize)]
struct Identity {
    format: String,
    backend: String,
    architecture: String,
}

#[derive(Serialize)]
struct KernelEntry {
    name: String,
    source_name: Option<String>,
    parameters: Option<Vec<Parameter>>,
    openmp: Option<openmp::Environment>,
}

#[derive(Serialize)]
struct Parameter {
    offset: usize,
    size_bytes: usize,
}

#[derive(Serialize)]
struct GlobalEntry {
    name: String,
    source_name: Option<String>,
    size_bytes: usize,
    storage: String,
    value: Option<Vec<u8>>,
}

#[derive(Serialize)]
struct Verdict {
    uid: String,
    /// `None` if the device takes the image.
    refusal: Option<String>,
}

pub fn report(path: &Path, json: bool) -> Result<String> {
    let report = Report::of(path).with_context(|| harmless(&path.to_string_lossy()))?;
    Ok(if json { text::json(&report)? } else { report.to_string() })
}

impl Report {
    fn of(path: &Path) -> Result<Self> {
        let (file, library) = (read(path)?, Library::init()?);
        let images = match Image::all_in(&file) {
            Ok(images) => images,
            Err(error) => bail!(cause(&error)),
        };
        ensure!(
            !images.is_empty(),
            "it has no device images; was it built with --offload-arch or -fopenmp-targets?"
        );
        let devices = library.devices()?;
        let images = images.into_iter().map(|image| ImageEntry::describe(image, &file, &devices));
        Ok(Self { images: images.collect::<Result<_>>()?, unavailable: Unavailable::all(&library)? })
    }
}

fn read(path: &Path) -> Result<Vec<u8>> {
    let kind = fs::metadata(path)?;
    ensure!(!kind.is_dir(), "it is a folder, not a file");
    // A device or a pipe may never end.
    ensure!(kind.is_file(), "it is not a regular file");
    Ok(fs::read(path)?)
}

/// The library's message without the name of the entry point, which means nothing to this command's user.
fn cause(error: &offload::Error) -> String {
    let message = error.to_string();
    message.rsplit_once(" (in ol").map_or(&*message, |(cause, _)| cause).into()
}

impl ImageEntry {
    /// An image that cannot be read is still an entry, so that it does not hide the others.
    fn describe(image: Image, file: &[u8], devices: &[Device]) -> Result<Self> {
        let symbols = image.symbols(PREVIEW_SIZE);
        let problem = symbols.as_ref().err().map(cause);
        let Symbols { kernels, globals } = symbols.unwrap_or_default();
        let globals: Vec<_> = globals.into_iter().map(GlobalEntry::describe).collect();
        let environments: HashMap<_, _> = globals.iter().filter_map(openmp::Environment::held_by).collect();
        Ok(Self {
            offset: image.0.as_ptr().addr() - file.as_ptr().addr(),
            size_bytes: image.0.len(),
            identity: Identity::of(image),
            problem,
            kernels: kernels.into_iter().map(|kernel| KernelEntry::describe(kernel, &environments)).collect(),
            globals,
            devices: devices.iter().map(|&device| Verdict::of(device, image)).collect::<Result<_>>()?,
        })
    }
}

impl Verdict {
    fn of(device: Device, image: Image) -> Result<Self> {
        let uid = device.uid()?;
        // Without the device's name, the same refusal from several can be shown once.
        let preamble = format!("device {uid} cannot load the image: ");
        let refusal = device.check_image(image.0).err().map(|error| cause(&error).replacen(&preamble, "", 1));
        Ok(Self { uid, refusal })
    }
}

impl Identity {
    fn of(image: Image) -> Self {
        Self {
            format: text::enumerator(
                image.format().ok().and_then(|format| format.name()),
                "OL_IMAGE_FORMAT_",
            ),
            backend: backend_name(image.backend().unwrap_or(offload::Backend::UNKNOWN)),
            architecture: image.architecture().unwrap_or_else(|_| "unknown".into()),
        }
    }
}

impl KernelEntry {
    fn describe(kernel: image::Kernel, environments: &HashMap<&str, openmp::Environment>) -> Self {
        let name = kernel.name.to_string_lossy().into_owned();
        let parameters = kernel.parameters.map(|parameters| {
            parameters.iter().map(|it| Parameter { offset: it.offset, size_bytes: it.size }).collect()
        });
        let source_name = openmp::region(&name).or_else(|| demangled(&name));
        Self { source_name, parameters, openmp: environments.get(&*name).copied(), name }
    }
}

impl GlobalEntry {
    fn describe(global: image::Global) -> Self {
        let name = global.name.to_string_lossy().into_owned();
        Self {
            source_name: demangled(&name),
            name,
            size_bytes: global.size,
            storage: text::enumerator(global.storage.name(), "OL_IMAGE_STORAGE_"),
            value: global.preview,
        }
    }
}
