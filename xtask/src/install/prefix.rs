//! Writes into an installed tree while programs may be running from it.
//!
//! A file is never changed in place: a new one is renamed over it, and whoever has the old one mapped keeps it.
//! A file that is already right is left alone, so that builds which depend on it stay fresh.

use std::fs::{self, Permissions};
use std::io::{self, Write};
use std::os::unix::fs::{PermissionsExt, symlink};
use std::path::Path;

use anyhow::{Context, Result};
use tempfile::{Builder, NamedTempFile};

const EXECUTABLE: u32 = 0o755;
const READABLE: u32 = 0o644;

/// The root of a tree. Every `destination` is relative to it.
pub struct Prefix<'a> {
    root: &'a Path,
}

impl<'a> Prefix<'a> {
    pub fn new(root: &'a Path) -> Self {
        Self { root }
    }

    pub fn copy(&self, source: &Path, destination: &Path) -> Result<()> {
        let contents = fs::read(source).with_context(|| format!("cannot read {}", source.display()))?;
        let is_executable = fs::metadata(source)?.permissions().mode() & 0o100 != 0;
        self.file(&contents, if is_executable { EXECUTABLE } else { READABLE }, destination)
    }

    pub fn write(&self, text: &str, destination: &Path) -> Result<()> {
        self.file(text.as_bytes(), READABLE, destination)
    }

    pub fn symlink(&self, target: &str, destination: &Path) -> Result<()> {
        let path = self.root.join(destination);
        if fs::read_link(&path).is_ok_and(|current| current == Path::new(target)) {
            return Ok(());
        }
        replace(&path, |folder| Builder::new().make_in(folder, |link| symlink(target, link)))
    }

    fn file(&self, contents: &[u8], mode: u32, destination: &Path) -> Result<()> {
        let path = self.root.join(destination);
        if fs::read(&path).is_ok_and(|current| current == contents) {
            return Ok(());
        }
        replace(&path, |folder| {
            let mut file = NamedTempFile::new_in(folder)?;
            file.write_all(contents)?;
            file.as_file().set_permissions(Permissions::from_mode(mode))?;
            Ok(file)
        })
    }
}

/// Renames over `path` what `create` makes in the same folder.
fn replace<F>(path: &Path, create: impl FnOnce(&Path) -> io::Result<NamedTempFile<F>>) -> Result<()> {
    let folder = path.parent().expect("a destination lies below the root");
    fs::create_dir_all(folder)
        .and_then(|()| create(folder))
        .and_then(|new| Ok(new.into_temp_path().persist(path)?))
        .with_context(|| format!("cannot write {}", path.display()))
}

#[cfg(test)]
mod tests {
    use std::fs::File;
    use std::os::unix::fs::MetadataExt;

    use super::*;

    #[test]
    fn a_reader_keeps_the_file_it_opened() -> Result<()> {
        let root = tempfile::tempdir()?;
        let (prefix, name) = (Prefix::new(root.path()), Path::new("lib/a"));
        prefix.write("old", name)?;
        let reader = File::open(root.path().join(name))?;
        prefix.write("new", name)?;

        assert_eq!(io::read_to_string(reader)?, "old");
        assert_eq!(fs::read_to_string(root.path().join(name))?, "new");
        Ok(())
    }

    #[test]
    fn a_file_that_is_already_right_is_left_alone() -> Result<()> {
        let root = tempfile::tempdir()?;
        let inode_after_writing = || {
            Prefix::new(root.path()).write("same", Path::new("a"))?;
            anyhow::Ok(fs::metadata(root.path().join("a"))?.ino())
        };
        assert_eq!(inode_after_writing()?, inode_after_writing()?);
        Ok(())
    }

    #[test]
    fn a_link_replaces_what_was_there() -> Result<()> {
        let root = tempfile::tempdir()?;
        let (prefix, name) = (Prefix::new(root.path()), Path::new("a"));
        prefix.write("a file", name)?;
        for target in ["first", "second"] {
            prefix.symlink(target, name)?;
            assert_eq!(fs::read_link(root.path().join(name))?, Path::new(target));
        }
        Ok(())
    }
}
