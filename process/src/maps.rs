//! The process's address space, as the kernel lists it.

use std::ffi::OsStr;
use std::ops::Range;
use std::os::unix::ffi::OsStrExt;
use std::path::Path;

/// The list at one moment.
pub struct Maps(Vec<u8>);

pub struct Mapping<'a> {
    pub addresses: Range<usize>,
    pub is_accessible: bool,
    /// An absolute path, a word such as `[stack]`, or nothing. A path ends in ` (deleted)` once its file is gone.
    pub name: &'a [u8],
}

impl Maps {
    /// It is empty if `/proc` is not mounted.
    pub fn read() -> Self {
        // `/proc/self` lists nothing once the main thread has ended.
        Self(std::fs::read("/proc/thread-self/maps").unwrap_or_default())
    }

    /// In order of address.
    pub fn iter(&self) -> impl Iterator<Item = Mapping<'_>> {
        self.0.split(|&byte| byte == b'\n').filter_map(Mapping::parse)
    }

    /// The file that is mapped at an address. The loader's own name for it may be relative to a folder that has been left.
    pub fn file_at(&self, address: usize) -> Option<&Path> {
        let name = self.iter().find(|mapping| mapping.addresses.contains(&address))?.name;
        Some(Path::new(OsStr::from_bytes(name))).filter(|path| path.is_absolute())
    }
}

impl<'a> Mapping<'a> {
    /// A line has the addresses, the rights, an offset, a device, an inode and the name.
    fn parse(line: &'a [u8]) -> Option<Self> {
        let mut fields = line.splitn(6, |&byte| byte == b' ');
        let (start, end) = str::from_utf8(fields.next()?).ok()?.split_once('-')?;
        Some(Self {
            addresses: usize::from_str_radix(start, 16).ok()?..usize::from_str_radix(end, 16).ok()?,
            is_accessible: !fields.next()?.starts_with(b"---"),
            name: fields.nth(3).unwrap_or_default().trim_ascii_start(),
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_a_file_has_a_path_which_may_hold_spaces() {
        let lines = "1000-2000 r-xp 00000000 08:01 7      /a b/c.so\n2000-3000 ---p 00000000 00:00 0 \n\
                     3000-4000 rw-p 00000000 00:00 0      [stack]\n";
        let maps = Maps(lines.into());
        let files = [0xfff, 0x1fff, 0x2000, 0x3000].map(|address| maps.file_at(address));
        assert_eq!(files, [None, Some(Path::new("/a b/c.so")), None, None]);
        assert_eq!(maps.iter().map(|it| it.is_accessible).collect::<Vec<_>>(), [true, false, true]);
    }
}
