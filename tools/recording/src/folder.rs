//! Writes recordings. A file gets its name only once it is whole, and a description only after the files that it names.

use std::collections::{HashMap, HashSet};
use std::fs::{self, Permissions};
use std::io::{self, ErrorKind, Write};
use std::os::unix::fs::PermissionsExt;
use std::path::{self, Path, PathBuf};

use serde::Serialize;
use tempfile::NamedTempFile;

use crate::record::{FORMAT, VERSION};
use crate::{File, Files, Record, checksum};

const LONGEST_STEM: usize = 160;

#[derive(Debug, thiserror::Error)]
#[error("cannot write {path:?}: {cause}")]
pub struct WriteError {
    path: PathBuf,
    cause: io::Error,
}

pub(crate) type Result<T> = std::result::Result<T, WriteError>;

/// Several processes may share one. A file is named by its contents, so launches share what did not change.
pub struct Folder {
    path: PathBuf,
    stored: HashSet<String>,
    /// The last number that each stem of a description's name was given.
    numbers: HashMap<String, u64>,
}

#[derive(Serialize)]
struct Description<'a> {
    format: &'a str,
    version: u64,
    #[serde(skip_serializing_if = "Option::is_none")]
    checksum: Option<String>,
    #[serde(flatten)]
    record: &'a Record,
}

impl Folder {
    /// It stays the same folder if the process changes its own.
    pub fn create(path: &Path) -> Result<Self> {
        let path = fs::create_dir_all(path).and_then(|()| path::absolute(path)).map_err(at(path))?;
        Ok(Self { path, stored: HashSet::new(), numbers: HashMap::new() })
    }

    /// Gives the file's name, and lists it in `files`.
    pub fn store(&mut self, bytes: &[u8], extension: &str, files: &mut Files) -> Result<String> {
        let checksum = checksum::of_bytes(bytes);
        let name = format!("{checksum}.{extension}");
        let path = self.path.join(&name);
        // What an earlier run left under that name may be damaged.
        if !self.stored.contains(&name) || !path.exists() {
            self.overwrite(&path, bytes)?;
            self.stored.insert(name.clone());
        }
        files.insert(name.clone(), File { size: bytes.len(), checksum });
        Ok(name)
    }

    /// Names it by its kernel and the next number that is free, and gives its path.
    pub fn add(&mut self, record: &Record) -> Result<PathBuf> {
        let stem = Self::stem(&record.kernel);
        let mut draft = self.draft(&describe(record)).map_err(at(&self.path))?;
        let number = self.numbers.entry(stem.clone()).or_default();
        loop {
            *number += 1;
            let path = self.path.join(format!("{stem}-{number:04}.json"));
            match draft.persist_noclobber(&path) {
                Ok(_) => return Ok(path),
                Err(taken) if taken.error.kind() == ErrorKind::AlreadyExists => draft = taken.file,
                Err(failure) => return Err(at(&path)(failure.error)),
            }
        }
    }

    pub fn replace(&self, path: &Path, record: &Record) -> Result<()> {
        self.overwrite(path, &describe(record))
    }

    /// The start of a file's name that is safe in any shell and file system.
    pub fn stem(kernel: &str) -> String {
        let plain = |letter: char| if letter.is_ascii_alphanumeric() { letter } else { '_' };
        kernel.chars().take(LONGEST_STEM).map(plain).collect()
    }

    pub fn overwrite(&self, path: &Path, bytes: &[u8]) -> Result<()> {
        self.draft(bytes)
            .and_then(|draft| draft.persist(path).map_err(|it| it.error))
            .map(drop)
            .map_err(at(path))
    }

    fn draft(&self, bytes: &[u8]) -> io::Result<NamedTempFile> {
        let mut draft = tempfile::Builder::new()
            .prefix(".draft-")
            .permissions(Permissions::from_mode(0o666))
            .tempfile_in(&self.path)
            // Its error has the draft's name in it, which means nothing to the user.
            .map_err(|error| io::Error::from(error.kind()))?;
        draft.as_file_mut().write_all(bytes)?;
        // A network's file system may report a full disk only now.
        draft.as_file().sync_data()?;
        Ok(draft)
    }
}

fn describe(record: &Record) -> Vec<u8> {
    const PLAIN: &str = "a record is made of strings and integers";
    let mut description = Description { format: FORMAT, version: VERSION, checksum: None, record };
    description.checksum = Some(checksum::of_description(serde_json::to_value(&description).expect(PLAIN)));
    (serde_json::to_string_pretty(&description).expect(PLAIN) + "\n").into_bytes()
}

fn at(path: &Path) -> impl FnOnce(io::Error) -> WriteError {
    move |cause| WriteError { path: path.into(), cause }
}
