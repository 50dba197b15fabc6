//! Reads a recording, and checks all of it before anything is run.

use std::collections::HashMap;
use std::path::Path;
use std::{fs, io};

use serde_json::Value;

use crate::record::{FORMAT, VERSION};
use crate::{File, Kind, Memory, Piece, Record, Setup, Word, checksum};

/// No processor or GPU has addresses beyond this, and sums of those below it do not overflow.
const END_OF_MEMORY: usize = 1 << 60;

#[derive(Debug, thiserror::Error)]
pub enum OpenError {
    #[error("cannot read it: {0}")]
    Unreadable(io::Error),
    #[error("it is not a recording's JSON description: {0}")]
    NotJson(String),
    #[error("it is not a recording: it lacks \"format\": \"{FORMAT}\"")]
    OtherFormat,
    #[error("its format has version {0}, and this release reads only version {VERSION}")]
    OtherVersion(Value),
    #[error(
        "it does not match its checksum, so it is damaged; if it was edited on purpose, remove its first \"checksum\""
    )]
    Altered,
    #[error("it is not a valid description: {0}")]
    Invalid(String),
    #[error("it names the file {0:?}, which is not in its folder")]
    Elsewhere(String),
    #[error("cannot read its file {0:?}: {1}")]
    FileUnreadable(String, io::Error),
    #[error("its file {name:?} is damaged: it has {found} bytes instead of {expected}")]
    WrongSize { name: String, found: u64, expected: usize },
    #[error("its file {0:?} is damaged: it does not match its checksum")]
    FileAltered(String),
}

type Result<T> = std::result::Result<T, OpenError>;

pub struct Recording {
    pub record: Record,
    contents: HashMap<String, Vec<u8>>,
}

impl Recording {
    pub fn open(path: &Path) -> Result<Self> {
        let path = fs::canonicalize(path).map_err(OpenError::Unreadable)?;
        let text = regular_size(&path).and_then(|_| fs::read(&path)).map_err(OpenError::Unreadable)?;
        let record = parse(&text)?;
        check(&record).map_err(OpenError::Invalid)?;
        let read = |(name, file): (&String, _)| Ok((name.clone(), read_beside(&path, name, file)?));
        Ok(Self { contents: record.files.iter().map(read).collect::<Result<_>>()?, record })
    }

    pub fn image(&self) -> &[u8] {
        &self.contents[&self.record.image.file]
    }

    /// `piece` is one of `memory`'s.
    pub fn bytes(&self, memory: &Memory, piece: &Piece) -> &[u8] {
        &self.contents[&piece.file][piece.offset..][..memory.size]
    }
}

fn parse(text: &[u8]) -> Result<Record> {
    let text = str::from_utf8(text).map_err(|_| OpenError::NotJson("it is not UTF-8 text".into()))?;
    let mut description: Value = serde_json::from_str(text.trim_start_matches('\u{feff}'))
        .map_err(|error| OpenError::NotJson(error.to_string()))?;
    if description["format"] != FORMAT {
        return Err(OpenError::OtherFormat);
    }
    if description["version"] != VERSION {
        return Err(OpenError::OtherVersion(description["version"].take()));
    }
    let members = description.as_object_mut().ok_or(OpenError::OtherFormat)?;
    if members.remove("checksum").is_some_and(|it| it != checksum::of_description(members.clone().into())) {
        return Err(OpenError::Altered);
    }
    members.retain(|name, _| name != "format" && name != "version");
    serde_path_to_error::deserialize(description).map_err(|error| OpenError::Invalid(error.to_string()))
}

fn check(record: &Record) -> std::result::Result<(), String> {
    let size_of = |name: &String| {
        record
            .files
            .get(name)
            .map(|file| file.size)
            .ok_or_else(|| format!("\"files\" does not list {name:?}"))
    };
    let check_range = |Word(address), size: usize| match address.checked_add(size) {
        Some(..=END_OF_MEMORY) if address > 0 && size > 0 => Ok(()),
        _ => Err(format!("there cannot be {size} bytes at {address:#x}")),
    };
    size_of(&record.image.file)?;
    record.image.indirect.iter().try_for_each(|it| check_range(it.address, it.size))?;
    if let Setup::Cpu { image_address, image_size, .. } = record.device.setup {
        check_range(image_address, image_size)?;
    }
    for memory in &record.memory {
        check_range(memory.address, memory.size)?;
        if memory.kind == Kind::Variable && memory.name.is_none() {
            return Err(format!("{} is a variable with no name", memory.title()));
        }
        for piece in [&memory.before].into_iter().chain(&memory.loaded).chain(&memory.after) {
            if piece.offset.saturating_add(memory.size) > size_of(&piece.file)? {
                return Err(format!("{} runs past the end of {:?}", memory.title(), piece.file));
            }
        }
    }
    Ok(())
}

fn read_beside(description: &Path, name: &str, file: &File) -> Result<Vec<u8>> {
    if Path::new(name).file_name().is_none_or(|last| last != name) {
        return Err(OpenError::Elsewhere(name.into()));
    }
    let (path, unreadable) =
        (description.with_file_name(name), |cause| OpenError::FileUnreadable(name.into(), cause));
    let found = regular_size(&path).map_err(unreadable)?;
    if found != file.size as u64 {
        return Err(OpenError::WrongSize { name: name.into(), found, expected: file.size });
    }
    let bytes = fs::read(&path).map_err(unreadable)?;
    if bytes.len() != file.size || !checksum::of_bytes(&bytes).eq_ignore_ascii_case(&file.checksum) {
        return Err(OpenError::FileAltered(name.into()));
    }
    Ok(bytes)
}

/// A pipe or a device might never end.
fn regular_size(path: &Path) -> io::Result<u64> {
    let file = fs::metadata(path)?;
    if file.is_file() { Ok(file.len()) } else { Err(io::Error::other("it is not a regular file")) }
}
