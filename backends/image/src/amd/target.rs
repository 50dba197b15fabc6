//! Target ids, which say what processor and which of its modes some code is for.

use object::LittleEndian as LE;
use object::read::elf::FileHeader;

use crate::Elf;

/// The processors, by the low byte of `e_flags`, from `FIRST_PROCESSOR` on. Gaps are unassigned.
#[rustfmt::skip]
const PROCESSORS: [&str; 64] = [
    "600", "601", "700", "701", "702", "703", "704", "",
    "801", "802", "803", "810", "900", "902", "904", "906",
    "908", "909", "90c", "1010", "1011", "1012", "1030", "1031",
    "1032", "1033", "602", "705", "805", "1035", "1034", "90a",
    "940", "1100", "1013", "1150", "1103", "1036", "1101", "1102",
    "1200", "1250", "1151", "941", "942", "", "1201", "950",
    "", "9-generic", "10-1-generic", "10-3-generic", "11-generic", "1152", "", "",
    "1153", "12-generic", "1251", "", "", "", "", "9-4-generic",
];
const FIRST_PROCESSOR: u32 = 0x20;

/// The processor and the features that the code insists on, such as `gfx90a:sramecc-:xnack+`.
pub fn target_id(elf: &Elf) -> String {
    let flags = elf.header.e_flags(LE).0;
    let processor = flags & 0xff;
    let mut id = match PROCESSORS.get(processor.wrapping_sub(FIRST_PROCESSOR) as usize) {
        Some(name) if !name.is_empty() => format!("gfx{name}"),
        _ => format!("amdgcn processor {processor:#x}"),
    };
    // Before code object version 4, which is ABI version 2, these bits meant something else.
    if elf.header.e_ident().abi_version >= 2 {
        for (feature, shift) in [("sramecc", 10), ("xnack", 8)] {
            match (flags >> shift) & 3 {
                2 => id += &format!(":{feature}-"),
                3 => id += &format!(":{feature}+"),
                _ => {}
            }
        }
    }
    id
}

/// Code runs on its own processor, if each feature that it insists on is set that way. A device lists the generic
/// processors that it can stand for among its own ids.
pub fn runs_on(code: &str, device: &str) -> bool {
    let (mut wanted, mut offered) = (code.split(':'), device.split(':'));
    wanted.next() == offered.next() && wanted.all(|feature| offered.clone().any(|offer| offer == feature))
}

#[cfg(test)]
mod tests {
    use super::runs_on;

    #[test]
    fn a_feature_that_the_code_names_must_match() {
        let device = "gfx90a:sramecc+:xnack-";
        assert!(runs_on("gfx90a", device) && runs_on("gfx90a:xnack-", device) && runs_on(device, device));
        assert!(!runs_on("gfx90a:xnack+", device) && !runs_on("gfx90a:sramecc-:xnack-", device));
        assert!(!runs_on("gfx908", device) && !runs_on("gfx1100:xnack-", "gfx1100"));
    }
}
