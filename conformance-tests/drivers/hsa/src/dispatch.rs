//! Kernel dispatch packets: their geometry, their segments and their arguments.

use std::sync::Arc;

use bytemuck::{Pod, Zeroable};
use common::log::hex;
use serde_json::{Map, Value, json};

use crate::abi::{Address, words};
use crate::agent::{Agent, GROUP_SEGMENT_SIZE, MOST_ITEMS_IN_GROUP};
use crate::code_object::{Kernel, Parameter};
use crate::executable::{self, Loaded};
use crate::memory::{self, Hold, Kind};
use crate::packet::Words;
use crate::settings::SETTINGS;
use crate::snapshot;
use crate::status::{Result, breach, require};

/// A wavefront's scratch memory is at most 8191 units of 1 KiB.
const MOST_PRIVATE_BYTES_IN_WAVEFRONT: u32 = 8191 << 10;
const KERNARG_ALIGNMENT: u64 = 16;

/// `hsa_kernel_dispatch_packet_t`.
#[derive(Clone, Copy, Pod, Zeroable)]
#[repr(C)]
struct Fields {
    header: u16,
    setup: u16,
    block: [u16; 3],
    reserved0: u16,
    items: [u32; 3],
    private_segment_size: u32,
    group_segment_size: u32,
    kernel_object: Address,
    kernarg_address: Address,
    reserved2: u64,
    completion_signal: u64,
}

pub struct Dispatch {
    fields: Fields,
    pub kernel: Arc<Kernel>,
    loaded: Arc<Loaded>,
    /// As it was when the doorbell rang.
    kernarg: Vec<u8>,
    kernarg_block: Option<Hold>,
    /// The code object, and what the arguments point into.
    pub reached: Vec<Hold>,
}

macro_rules! rule {
    ($condition:expr, $($message:tt)+) => { require!($condition, INVALID_PACKET_FORMAT, $($message)+) };
}

impl Dispatch {
    pub fn accept(agent: Agent, packet: &Words) -> Result<Self> {
        let fields: Fields = bytemuck::cast(*packet);
        let (loaded, kernel) = executable::kernel_at(fields.kernel_object, agent)?;
        let reached = vec![loaded.block.hold()];
        let mut dispatch = Self { fields, kernel, loaded, kernarg: Vec::new(), kernarg_block: None, reached };
        match dispatch.check(agent) {
            Ok(()) => Ok(dispatch),
            Err(mut failure) => {
                failure.breach = failure.breach.map(|rule| format!("{}: {rule}", dispatch.kernel.name()));
                Err(failure)
            }
        }
    }

    fn check(&mut self, agent: Agent) -> Result {
        rule!(self.fields.reserved0 == 0 && self.fields.reserved2 == 0, "reserved fields are not 0");
        self.check_geometry()?;
        self.check_segments(agent)?;
        self.take_kernarg(agent)?;
        self.check_hidden_arguments()?;
        let pointers: Vec<_> = self.pointers().collect();
        for (word, block) in pointers.into_iter().filter_map(|word| Some((word, memory::find(word, 1)?))) {
            // A word inside a block may be the base of a section of some other array.
            rule!(
                word != block.address || block.is_reachable_from(agent),
                "{agent} was not granted the {block}"
            );
            self.reached.push(block.hold());
        }
        Ok(())
    }

    fn check_geometry(&self) -> Result {
        let Fields { setup, items, .. } = self.fields;
        let block = self.fields.block.map(u32::from);
        rule!((1..=3).contains(&setup), "setup {setup:#x} is not 1, 2 or 3 dimensions");
        for axis in 0..3 {
            rule!(
                block[axis] > 0 && items[axis] >= block[axis],
                "a grid of {items:?} cannot have work-groups of {block:?}"
            );
            rule!(
                axis < setup.into() || items[axis] == 1,
                "a grid of {items:?} has more than {setup} dimensions"
            );
            rule!(
                self.kernel.uniform_work_group_size == 0 || items[axis] % block[axis] == 0,
                "the kernel needs whole work-groups, and {block:?} does not divide {items:?}"
            );
        }
        let most = self.kernel.max_flat_workgroup_size.min(MOST_ITEMS_IN_GROUP);
        let size: u64 = block.iter().copied().map(u64::from).product();
        rule!(size <= most.into(), "a work-group of {block:?} has more than {most} work-items");
        let required = self.kernel.reqd_workgroup_size.unwrap_or(block);
        rule!(block == required, "the kernel requires work-groups of {required:?}, not {block:?}");
        Ok(())
    }

    fn check_segments(&self, agent: Agent) -> Result {
        let (group, private) = (self.fields.group_segment_size, self.fields.private_segment_size);
        let allowed = self.kernel.group_segment_fixed_size..=GROUP_SEGMENT_SIZE;
        rule!(allowed.contains(&group), "a group segment of {group} bytes is outside {allowed:?}");
        let most = MOST_PRIVATE_BYTES_IN_WAVEFRONT / agent.isa().wavefront_size();
        let allowed =
            self.kernel.private_segment_fixed_size.max(self.kernel.uses_dynamic_stack.into())..=most;
        rule!(allowed.contains(&private), "a private segment of {private} bytes is outside {allowed:?}");
        Ok(())
    }

    fn take_kernarg(&mut self, agent: Agent) -> Result {
        let (address, size) = (self.fields.kernarg_address, self.kernel.kernarg_segment_size as usize);
        if size == 0 {
            return Ok(());
        }
        let alignment = KERNARG_ALIGNMENT.max(self.kernel.kernarg_segment_align);
        rule!(address % alignment == 0, "kernarg address {address:#x} is not aligned to {alignment}");
        let block =
            memory::find(address, size).filter(|block| block.kind == Kind::Kernarg).ok_or_else(|| {
                breach!(INVALID_PACKET_FORMAT, "the {size} bytes at {address:#x} are not from a kernarg pool")
            })?;
        rule!(block.is_reachable_from(agent), "{agent} was not granted the {block}");
        self.kernarg = block.read(address, size);
        self.kernarg_block = Some(block.hold());
        Ok(())
    }

    /// A kernel reads its geometry from these, and not from the packet.
    fn check_hidden_arguments(&self) -> Result {
        for parameter in &self.kernel.args {
            let kind = parameter.value_kind.as_str();
            let (what, axis) = kind.rsplit_once('_').unwrap_or_default();
            let sizes = |axis: usize| (self.fields.items[axis], u32::from(self.fields.block[axis]));
            let expected = match (what, ["x", "y", "z"].iter().position(|name| *name == axis).map(sizes)) {
                ("hidden_block_count", Some((items, block))) => items / block,
                ("hidden_group_size", Some((_, block))) => block,
                ("hidden_remainder", Some((items, block))) => items % block,
                ("hidden_global_offset", Some(_)) => 0,
                _ if kind == "hidden_grid_dims" => self.fields.setup.into(),
                _ => continue,
            };
            let found =
                self.bytes(parameter).iter().rev().fold(0, |value, byte| value << 8 | u64::from(*byte));
            rule!(found == u64::from(expected), "{kind} is {found}, but the packet implies {expected}");
        }
        Ok(())
    }

    pub fn check_kernarg_unchanged(&self) -> Result {
        let now = self
            .kernarg_block
            .as_ref()
            .map(|block| block.read(self.fields.kernarg_address, self.kernarg.len()));
        let name = self.kernel.name();
        rule!(
            now.is_none_or(|now| now == self.kernarg),
            "{name}: the kernarg block changed before the dispatch completed"
        );
        Ok(())
    }

    fn bytes(&self, parameter: &Parameter) -> &[u8] {
        &self.kernarg[parameter.offset..][..parameter.size]
    }

    fn explicit_arguments(&self) -> impl Iterator<Item = &[u8]> {
        self.kernel
            .args
            .iter()
            .filter(|parameter| !parameter.is_hidden())
            .map(|parameter| self.bytes(parameter))
    }

    pub fn pointers(&self) -> impl Iterator<Item = Address> {
        self.explicit_arguments().flat_map(words)
    }

    pub fn record(&self) -> Value {
        let (fields, parameters) = (&self.fields, &self.kernel.args);
        let hidden = parameters.iter().filter(|parameter| parameter.is_hidden());
        let describe = |it: &Parameter| json!({"name": it.name, "kind": it.value_kind, "offset": it.offset, "size": it.size});
        let mut record = json!({
            "event": "launch", "kernel": self.kernel.name(),
            "dimensions": fields.setup, "items": fields.items, "block": fields.block,
            "grid": ([0, 1, 2].map(|axis| fields.items[axis].div_ceil(fields.block[axis].into()))),
            "group_segment_size": fields.group_segment_size, "private_segment_size": fields.private_segment_size,
            "shared": fields.group_segment_size - self.kernel.group_segment_fixed_size,
            "kernarg": hex(&self.kernarg),
            "arguments": self.explicit_arguments().map(hex).collect::<Value>(),
            "hidden": hidden.map(|it| (it.value_kind.clone(), hex(self.bytes(it)).into())).collect::<Map<_, _>>(),
            "parameters": parameters.iter().map(describe).collect::<Value>(),
        });
        if SETTINGS.snapshot > 0 {
            snapshot::add(&mut record, &self.loaded, self.pointers());
        }
        record
    }
}
