//! An environment with host memory of its own, addressed by offset.

use std::ops::Range;
use std::sync::LazyLock;

use offload::{Address, Device, Library, Place};
use offload_support::{
    Action, Attach, AttachWhen, Direction, Environment, Flags, Item, Label, Observer, Operation, Pinning,
    Result, Section, Transfers, Watch,
};

pub const WORD: usize = size_of::<usize>();
/// What new device memory holds, so that a copy that should not happen shows.
pub const POISON: u8 = 0xee;

pub static DEVICE: LazyLock<Device> = LazyLock::new(|| {
    let library = Library::init().unwrap().keep_for_ever().unwrap();
    library.devices().unwrap().into_iter().find(|device| device.is_host().unwrap()).unwrap()
});

pub struct Rig {
    pub environment: Environment,
    /// The address of offset 0.
    pub origin: usize,
    memory: Vec<u8>,
}

/// Bytes that differ from their neighbours, and from those of any other seed.
pub fn pattern(seed: u8, size: usize) -> Vec<u8> {
    (0..size).map(|index| seed.wrapping_add((index % 251) as u8)).collect()
}

pub fn read_device(address: Address, size: usize) -> Vec<u8> {
    let mut bytes = vec![0; size];
    let to = Place::host(bytes.as_mut_ptr().expose_provenance());
    // SAFETY: the vector has that size, and the library checks the device's side.
    unsafe { offload::copy(None, to, Place::on(*DEVICE, address), size) }.unwrap();
    bytes
}

pub fn write_device(address: Address, bytes: &[u8]) {
    let from = Place::host(bytes.as_ptr().expose_provenance());
    // SAFETY: the slice is only read, and the library checks the device's side.
    unsafe { offload::copy(None, Place::on(*DEVICE, address), from, bytes.len()) }.unwrap();
}

impl Rig {
    pub fn new(size: usize) -> Self {
        Self::with_pinning(size, Pinning::Off)
    }

    pub fn with_pinning(size: usize, pinning: Pinning) -> Self {
        Self::with(size, pinning, Transfers::Blocking)
    }

    pub fn with(size: usize, pinning: Pinning, transfers: Transfers) -> Self {
        let mut memory = pattern(0, size);
        let origin = memory.as_mut_ptr().expose_provenance();
        Self { environment: Environment::new(*DEVICE, pinning, transfers).unwrap(), origin, memory }
    }

    pub fn host(&self) -> &[u8] {
        &self.memory
    }

    pub fn write_host(&mut self, offset: usize, bytes: &[u8]) {
        self.memory[offset..][..bytes.len()].copy_from_slice(bytes);
    }

    pub fn section(&self, offsets: Range<usize>) -> Section {
        Section { start: self.origin + offsets.start, size: offsets.len(), label: Label::default() }
    }

    pub fn item(&self, offsets: Range<usize>, flags: Flags) -> Item {
        let section = self.section(offsets);
        Item::new(section, section.start, flags)
    }

    pub fn attach(&self, pointer: usize, pointee: usize) -> Attach {
        let (pointer, pointee) = (self.section(pointer..pointer + WORD), self.origin + pointee);
        Attach { pointer, value: pointee, pointee, when: AttachWhen::Always }
    }

    pub fn device_address(&self, offset: usize) -> Address {
        let host = self.origin + offset;
        self.environment.mapping_at(host).unwrap().translate(host)
    }

    pub fn enter(&self, items: &mut [Item], attaches: &[Attach]) -> Result<()> {
        self.enter_watched(items, attaches, &Poisoner)
    }

    pub fn enter_watched(&self, items: &mut [Item], attaches: &[Attach], by: &dyn Observer) -> Result<()> {
        self.check_bounds(items);
        // SAFETY: what is copied lies in the rig's memory.
        unsafe { self.environment.enter(items, attaches, Watch(Some(by))) }
    }

    pub fn enter_unwatched(&self, items: &mut [Item], attaches: &[Attach]) -> Result<()> {
        self.check_bounds(items);
        // SAFETY: what is copied lies in the rig's memory.
        unsafe { self.environment.enter(items, attaches, Watch::default()) }
    }

    pub fn exit_unwatched(&self, items: &mut [Item], as_region: bool) -> Result<()> {
        self.check_bounds(items);
        let environment = &self.environment;
        // SAFETY: what is copied lies in the rig's memory.
        unsafe {
            match as_region {
                true => environment.end_region(&environment.lane(), items, Watch::default()),
                false => environment.exit(items, Watch::default()),
            }
        }
    }

    pub fn exit(&self, items: &mut [Item]) -> Result<()> {
        self.exit_watched(items, &Poisoner)
    }

    pub fn exit_watched(&self, items: &mut [Item], by: &dyn Observer) -> Result<()> {
        self.check_bounds(items);
        // SAFETY: what is copied lies in the rig's memory.
        unsafe { self.environment.exit(items, Watch(Some(by))) }
    }

    pub fn update(&self, items: &mut [Item], direction: Direction) -> Result<()> {
        self.check_bounds(items);
        // SAFETY: what is copied lies in the rig's memory.
        unsafe { self.environment.update(items, direction, Watch::default()) }
    }

    fn check_bounds(&self, items: &[Item]) {
        let mut copied = items.iter().filter(|item| item.flags.intersects(Flags::TO | Flags::FROM));
        assert!(copied.all(|item| self.section(0..self.memory.len()).contains(&item.section)));
    }
}

struct Poisoner;

impl Observer for Poisoner {
    fn before(&self, _: &Operation) {}

    fn after(&self, operation: &Operation) {
        if operation.action == Action::Allocate && operation.device != 0 {
            write_device(operation.device, &vec![POISON; operation.host.size]);
        }
    }
}
