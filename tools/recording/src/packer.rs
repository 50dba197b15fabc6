//! Stores the contents of many pieces of memory, in few files.

use crate::folder::Result;
use crate::{Files, Folder, Piece};

/// Smaller memory shares a file.
const OWN_FILE: usize = 64 << 10;

pub struct Packer<'a> {
    folder: &'a mut Folder,
    files: &'a mut Files,
    shared: Vec<u8>,
    /// Those in the shared file have no name for it yet.
    pieces: Vec<Piece>,
}

impl<'a> Packer<'a> {
    pub fn new(folder: &'a mut Folder, files: &'a mut Files) -> Self {
        Self { folder, files, shared: Vec::new(), pieces: Vec::new() }
    }

    pub fn add(&mut self, bytes: &[u8]) -> Result<()> {
        if bytes.len() >= OWN_FILE {
            self.pieces.push(Piece { file: self.folder.store(bytes, "memory", self.files)?, offset: 0 });
        } else {
            self.pieces.push(Piece { file: String::new(), offset: self.shared.len() });
            self.shared.extend(bytes);
        }
        Ok(())
    }

    /// Gives the pieces in the order in which they were added.
    pub fn finish(mut self) -> Result<Vec<Piece>> {
        let mut unnamed = self.pieces.iter_mut().filter(|piece| piece.file.is_empty()).peekable();
        if unnamed.peek().is_some() {
            let name = self.folder.store(&self.shared, "memory", self.files)?;
            unnamed.for_each(|piece| piece.file.clone_from(&name));
        }
        Ok(self.pieces)
    }
}
