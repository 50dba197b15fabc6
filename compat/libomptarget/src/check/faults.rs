//! Says what a kernel's fault means, in the program's own terms.

use offload::{Access, Address, Fault};

use super::areas;
use super::launch::Launch;
use super::ledger::About;
use super::neighbour::{NEAR, Neighbour};
use crate::device::Started;
use crate::devices;

/// No address below this is ever mapped.
const NULL_PAGES: usize = 1 << 16;
const WORD: usize = size_of::<usize>();

/// A headline, and the lines that follow the kernel's.
pub type Diagnosis = (String, Vec<String>);

pub fn diagnose(device: &Started, fault: &Fault, launch: Option<&Launch>) -> Diagnosis {
    let Some((access, address)) = fault.access else {
        let hint = "the address is not valid at all, as an uninitialised pointer's is; or the code expects more \
                    alignment than its types ask for, and needs `offload check --align 64`";
        let hints = fault.cause.contains("SIGSEGV").then(|| hint.into());
        return (format!("a kernel crashes: {}", fault.cause), hints.into_iter().collect());
    };
    let verb = match access {
        Access::Read => "reads",
        Access::Write => "writes",
        Access::Execute => "calls",
    };
    match on_a_device(device, address, launch).or_else(|| on_the_host(device, address, launch)) {
        Some((what, details)) => (format!("a kernel {verb} {what}"), details),
        None => nowhere(fault, verb, address, launch),
    }
}

fn on_a_device(device: &Started, address: Address, launch: Option<&Launch>) -> Option<Diagnosis> {
    let near = |owner: &'static Started| {
        let books = owner.ledger.as_ref()?.lock();
        // A section may start far from element 0.
        let mut origins = launch.into_iter().flat_map(|it| &it.origins);
        let skipped = origins
            .find(|&&(origin, block)| (origin..block).contains(&address) && owner.number == device.number);
        let skipped = || Neighbour::holding(&books, skipped?.1);
        let found = Neighbour::holding(&books, address)
            .or_else(skipped)
            .or_else(|| Neighbour::nearest(&books, address));
        Some((owner.number, found?))
    };
    let (owner, near) =
        devices::started().filter_map(near).min_by_key(|&(owner, _)| owner != device.number)?;
    let near = near.named_for(launch);
    let about = &near.about;
    let what = match near.freed {
        _ if owner != device.number => format!("{about}, which is on another device, device {owner}"),
        Some(_) => format!("freed device memory, which was {about}"),
        None if address < near.start => format!("before the start of {about}"),
        None => format!("past the end of {about}"),
    };
    let offset = address.wrapping_sub(near.start) as isize;
    Some((what, vec![near.history(), format!("the access is at its byte {offset}")]))
}

fn on_the_host(device: &Started, address: Address, launch: Option<&Launch>) -> Option<Diagnosis> {
    let area = areas::area_at(address)?;
    let books = device.ledger.as_ref()?.lock();
    let blocks = launch.into_iter().flat_map(|it| it.blocks.iter().chain(&it.privates)).chain(&books.globals);
    let held = blocks.filter_map(|block| books.live.get(block)).flat_map(|block| {
        let words = block.original.iter().flat_map(|(_, bytes)| bytes.as_chunks::<WORD>().0).enumerate();
        words.map(move |(index, word)| (usize::from_ne_bytes(*word), Route::Held(&block.about, index * WORD)))
    });
    let passed =
        launch.into_iter().flat_map(|it| &it.values).map(|(name, value)| (*value, Route::Passed(name)));
    // Indices are seldom negative.
    let route = (passed.chain(held).filter(|(value, _)| area.addresses.contains(value)))
        .min_by_key(|&(value, _)| (value > address, value.abs_diff(address)));
    let (way, advice) = match route.map(|(_, route)| route) {
        Some(Route::Passed(name)) => {
            (format!(", through `{name}`"), "map what it points to, with an array section".into())
        }
        Some(Route::Held(about, offset)) => (
            format!(", through a pointer in {about}"),
            format!("the pointer is at byte {offset}; map what it points to along with it"),
        ),
        None => (String::new(), "a GPU would fault here too".into()),
    };
    let details = vec![format!("the host's address {address:#x} is in {}", area.title), advice];
    Some((format!("host memory that is not mapped{way}"), details))
}

/// How a kernel may have come by a host address.
enum Route<'a> {
    Passed(&'a str),
    Held(&'a About, usize),
}

fn nowhere(fault: &Fault, verb: &str, address: Address, launch: Option<&Launch>) -> Diagnosis {
    let is_null = address < NULL_PAGES;
    let is_source = |value: usize| if is_null { value == 0 } else { address.wrapping_sub(value) < NEAR };
    let values = launch.into_iter().flat_map(|it| &it.values).filter(|&&(_, value)| is_source(value));
    let names: Vec<_> = values.map(|(name, _)| format!("`{name}`")).collect();
    let suspects = (!names.is_empty()).then(|| format!("the address may come from {}", names.join(" or ")));
    let what =
        if is_null { format!("{verb} through a null pointer") } else { format!("crashes: {}", fault.cause) };
    (
        format!("a kernel {what}"),
        [format!("it {verb} address {address:#x}")].into_iter().chain(suspects).collect(),
    )
}
