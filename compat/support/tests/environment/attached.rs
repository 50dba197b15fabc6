//! Transfers across attached pointers, at sizes that the random test's arena is too small for.

use std::ops::Range;

use offload_support::{Direction, Flags};

use crate::rig::{Rig, WORD, pattern, read_device, write_device};

const SIZE: usize = 1 << 17;

/// Updates `section` each way, and checks every byte of the mapping on both sides.
fn check_transfers(pointers: &[usize], section: Range<usize>) {
    let rig = Rig::new(SIZE);
    let attaches: Vec<_> = pointers.iter().map(|&pointer| rig.attach(pointer, pointer / 2)).collect();
    rig.enter(&mut [rig.item(0..SIZE, Flags::TO)], &attaches).unwrap();
    let address = rig.device_address(0);

    let with_pointers = |mut bytes: Vec<u8>| {
        for &pointer in pointers {
            bytes[pointer..][..WORD].copy_from_slice(&(address + pointer / 2).to_ne_bytes());
        }
        bytes
    };
    let updated = |old: &[u8], source: &[u8]| {
        let mut new = old.to_vec();
        new[section.clone()].copy_from_slice(&source[section.clone()]);
        pointers.iter().for_each(|&at| new[at..][..WORD].copy_from_slice(&old[at..][..WORD]));
        new
    };
    let check = |side: &str, actual: &[u8], expected: &[u8]| {
        let wrong = (0..SIZE).find(|&offset| actual[offset] != expected[offset]);
        assert_eq!(wrong, None, "the first wrong byte on the {side}, for the section {section:?}");
    };
    let (host, device) = (pattern(0, SIZE), with_pointers(pattern(100, SIZE)));
    check("device at first", &read_device(address, SIZE), &with_pointers(host.clone()));

    write_device(address, &device);
    rig.update(&mut [rig.item(section.clone(), Flags::TO)], Direction::ToDevice).unwrap();
    check("device", &read_device(address, SIZE), &updated(&device, &host));

    write_device(address, &device);
    rig.update(&mut [rig.item(section.clone(), Flags::FROM)], Direction::ToHost).unwrap();
    check("host", rig.host(), &updated(&host, &device));
}

#[test]
fn dense_pointers_stay_on_their_side() {
    for spacing in [WORD, WORD + 1, 3 * WORD] {
        let pointers: Vec<_> = (0..=SIZE - WORD).step_by(spacing).collect();
        check_transfers(&pointers, 0..SIZE);
    }
}

#[test]
fn the_data_between_distant_pointers_crosses() {
    check_transfers(&[0, SIZE - WORD], 0..SIZE);
    check_transfers(&[20_000, 20_016, 50_000, 90_000], 0..SIZE);
    for gap in [4087, 4088, 4095, 4096, 4097, 4104] {
        check_transfers(&[gap, 2 * gap, 3 * gap], 0..4 * gap);
    }
}

#[test]
fn a_section_may_cut_through_pointers() {
    let pointers = [64, 72, 30_000];
    for cut in [0, 1, WORD - 1, WORD] {
        check_transfers(&pointers, 64 + cut..30_000 + cut);
        check_transfers(&pointers, 64 + cut..72 + cut);
    }
    check_transfers(&pointers, 66..69);
}
