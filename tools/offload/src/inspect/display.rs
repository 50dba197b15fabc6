//! The report as text.

use std::fmt::{self, Display, Formatter};

use super::{GlobalEntry, Identity, ImageEntry, KernelEntry, Report};
use crate::text::{harmless, write_table};

/// How many bytes of a value that is not text fit in the table.
const SHOWN_BYTES: usize = 8;

impl Display for Report {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for (index, image) in self.images.iter().enumerate() {
            let gap = if index == 0 { "" } else { "\n" };
            write!(f, "{gap}Image {} of {}: {image}", index + 1, self.images.len())?;
            for entry in self.unavailable.iter().filter(|entry| entry.backend == image.identity.backend) {
                writeln!(f, "  The {} back end has no devices: {}", entry.backend, harmless(&entry.reason))?;
            }
        }
        Ok(())
    }
}

impl Display for ImageEntry {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "{}, {} bytes at offset {}", self.identity, self.size_bytes, self.offset)?;
        if let Some(problem) = &self.problem {
            writeln!(f, "  Not listed: {}", harmless(problem))?;
        }
        if !self.kernels.is_empty() {
            writeln!(f, "  Kernels:")?;
        }
        self.kernels.iter().try_for_each(|kernel| kernel.fmt(f))?;
        if !self.globals.is_empty() {
            writeln!(f, "  Globals:")?;
            let mut rows = vec![["BYTES", "STORAGE", "VALUE", "NAME"].map(String::from)];
            rows.extend(self.globals.iter().map(GlobalEntry::cells));
            write_table(f, "    ", &rows)?;
        }
        self.write_verdicts(f)
    }
}

impl ImageEntry {
    /// Neighbours that give the same answer share a line.
    fn write_verdicts(&self, f: &mut Formatter<'_>) -> fmt::Result {
        for alike in self.devices.chunk_by(|one, other| one.refusal == other.refusal) {
            let uids = alike.iter().map(|verdict| &*verdict.uid).collect::<Vec<_>>().join(", ");
            match &alike[0].refusal {
                None => writeln!(f, "  Taken by {uids}")?,
                Some(refusal) => writeln!(f, "  Refused by {uids}: {}", harmless(refusal))?,
            }
        }
        Ok(())
    }
}

impl Display for Identity {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        let format = match &*self.format {
            "elf" => "ELF",
            "ptx" => "PTX",
            "fat_binary" => "a fat binary",
            "bitcode" => "LLVM bitcode",
            "spirv" => return f.write_str("SPIR-V"),
            _ => return f.write_str("unreadable"),
        };
        write!(f, "{format} for {}", self.architecture)
    }
}

impl Display for KernelEntry {
    fn fmt(&self, f: &mut Formatter<'_>) -> fmt::Result {
        writeln!(f, "    {}", harmless(&self.name))?;
        if let Some(source_name) = &self.source_name {
            writeln!(f, "      Source: {}", harmless(source_name))?;
        }
        match self.parameters.as_deref() {
            None => {}
            Some([]) => writeln!(f, "      Parameters: none")?,
            Some(parameters) => {
                let sizes: Vec<_> = parameters.iter().map(|it| it.size_bytes.to_string()).collect();
                writeln!(f, "      Parameters: {} bytes", sizes.join(", "))?;
            }
        }
        self.openmp.map_or(Ok(()), |environment| writeln!(f, "      OpenMP: {environment}"))
    }
}

impl GlobalEntry {
    fn cells(&self) -> [String; 4] {
        let name = match &self.source_name {
            Some(source_name) => format!("{} ({source_name})", self.name),
            None => self.name.clone(),
        };
        let value = self.value.as_deref().map_or("?".into(), |start| view(start, self.size_bytes));
        [self.size_bytes.to_string(), self.storage.clone(), value, harmless(&name)]
    }
}

/// The start of a value of `size` bytes: in quotes if it looks like a C string, and otherwise in hexadecimal.
fn view(start: &[u8], size: usize) -> String {
    let more = |shown: usize| if shown < size { "..." } else { "" };
    let text = if start.len() == size { start.strip_suffix(&[0]) } else { Some(start) };
    let is_text =
        |text: &&[u8]| text.len() >= 4 && text.iter().all(|byte| matches!(byte, b' '..=b'~' | b'\n'));
    if let Some(text) = text.filter(is_text) {
        let shown = &text[..text.len().min(2 * SHOWN_BYTES + 4)];
        return format!("\"{}\"{}", shown.escape_ascii(), more(shown.len() + 1));
    }
    let bytes: Vec<_> = start.iter().take(SHOWN_BYTES).map(|byte| format!("{byte:02x}")).collect();
    bytes.join(" ") + more(bytes.len())
}
