//! Target ids: what an agent is, and which code objects it takes.

use crate::status::{INVALID_ISA_NAME, Result, ensure};

/// By the low byte of a code object's `e_flags`.
const PROCESSORS: &[(u32, &str)] = &[
    (0x2a, "gfx803"),
    (0x2c, "gfx900"),
    (0x2f, "gfx906"),
    (0x30, "gfx908"),
    (0x32, "gfx90c"),
    (0x33, "gfx1010"),
    (0x36, "gfx1030"),
    (0x37, "gfx1031"),
    (0x3f, "gfx90a"),
    (0x41, "gfx1100"),
    (0x44, "gfx1103"),
    (0x46, "gfx1101"),
    (0x47, "gfx1102"),
    (0x48, "gfx1200"),
    (0x4a, "gfx1151"),
    (0x4c, "gfx942"),
    (0x4e, "gfx1201"),
    (0x4f, "gfx950"),
];

pub struct Isa {
    pub name: String,
    pub processor: &'static str,
    sramecc: bool,
    pub xnack: bool,
}

impl Isa {
    pub fn parse(text: &str) -> Option<Self> {
        let mut parts = text.split(':');
        let processor = parts.next()?;
        let (_, processor) = PROCESSORS.iter().find(|(_, name)| *name == processor)?;
        parts.all(|part| matches!(part, "sramecc+" | "sramecc-" | "xnack+" | "xnack-")).then(|| Self {
            name: format!("amdgcn-amd-amdhsa--{text}"),
            processor,
            sramecc: text.contains("sramecc+"),
            xnack: text.contains("xnack+"),
        })
    }

    pub fn wavefront_size(&self) -> u32 {
        if self.processor.starts_with("gfx1") { 32 } else { 64 }
    }

    pub fn check_takes(&self, e_flags: u32) -> Result {
        let (_, processor) =
            PROCESSORS.iter().find(|(id, _)| *id == e_flags & 0xff).ok_or(INVALID_ISA_NAME)?;
        // A feature's two bits say unsupported, any, off or on.
        let agrees = |shift: u32, on: bool| e_flags >> shift & 3 != if on { 2 } else { 3 };
        ensure!(
            *processor == self.processor && agrees(8, self.xnack) && agrees(10, self.sramecc),
            INCOMPATIBLE_ARGUMENTS
        );
        Ok(())
    }
}
