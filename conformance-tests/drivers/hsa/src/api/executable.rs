use std::ffi::{c_char, c_void};

use common::log;

use super::unknown;
use crate::abi::{Address, Answer, Handle, List, Optional, OptionalOut, Out, Text, new_handle};
use crate::agent::Agent;
use crate::executable;
use crate::status::{Code, INVALID_SYMBOL_NAME, Result, breach, require};

type SymbolVisitor = extern "C" fn(Handle, Handle, *mut c_void) -> Code;

/// ROCr reports this for every kernel, whatever its metadata asks for.
const KERNARG_ALIGNMENT: u32 = 16;

fn create(profile: u32, executable: Out<Handle>) -> Result {
    require!(profile < 2, INVALID_ARGUMENT, "{profile} is not a profile");
    executable.set(executable::create())
}

fn bytes_at(address: Address, size: usize) -> Result<Vec<u8>> {
    require!(address != 0 && size > 0, INVALID_ARGUMENT, "there is no code object");
    // SAFETY: the caller passed that many bytes.
    Ok(unsafe { std::slice::from_raw_parts(address as *const u8, size) }.to_vec())
}

entry_points! {
    fn hsa_code_object_reader_create_from_memory(code_object: Address, size: usize, code_object_reader: Out<Handle>) {
        code_object_reader.set(executable::add_source(bytes_at(code_object, size)?, Some(code_object)))
    }

    fn hsa_code_object_reader_destroy(code_object_reader: Handle) {
        executable::remove_source(code_object_reader)
    }

    fn hsa_code_object_deserialize(
        serialized_code_object: Address,
        serialized_code_object_size: usize,
        options: *mut c_char,
        code_object: Out<Handle>,
    ) {
        code_object.set(executable::add_source(bytes_at(serialized_code_object, serialized_code_object_size)?, None))
    }

    fn hsa_code_object_destroy(code_object: Handle) {
        executable::remove_source(code_object)
    }

    fn hsa_executable_create(profile: u32, executable_state: u32, options: *mut c_char, executable: Out<Handle>) {
        require!(executable_state == 0, INVALID_ARGUMENT, "nothing can be loaded into a frozen executable");
        create(profile, executable)
    }

    fn hsa_executable_create_alt(
        profile: u32,
        default_float_rounding_mode: u32,
        options: *mut c_char,
        executable: Out<Handle>,
    ) {
        require!(default_float_rounding_mode < 3, INVALID_ARGUMENT, "the rounding mode is unknown");
        create(profile, executable)
    }

    fn hsa_executable_load_agent_code_object(
        executable: Handle,
        agent: Handle,
        code_object_reader: Handle,
        options: *mut c_char,
        loaded_code_object: OptionalOut<Handle>,
    ) {
        executable::load(executable, Agent::get_gpu(agent)?, code_object_reader)?;
        loaded_code_object.set(new_handle())
    }

    fn hsa_executable_load_code_object(executable: Handle, agent: Handle, code_object: Handle, options: *mut c_char) {
        executable::load(executable, Agent::get_gpu(agent)?, code_object)
    }

    fn hsa_executable_freeze(executable: Handle, options: *mut c_char) {
        executable::with(executable, |executable| {
            require!(!executable.is_frozen, FROZEN_EXECUTABLE, "the executable is already frozen");
            executable.is_frozen = true;
            Ok(())
        })
    }

    fn hsa_executable_validate(executable: Handle, result: Out<u32>) {
        executable::with(executable, |_| result.set(0))
    }

    fn hsa_executable_destroy(executable: Handle) {
        executable::destroy(executable)
    }

    /// Every symbol belongs to an agent, so none is found without one.
    fn hsa_executable_get_symbol_by_name(executable: Handle, symbol_name: Text, agent: List<Handle>, symbol: Out<Handle>) {
        let name = symbol_name.get();
        log::note("symbol", || Some(&name));
        let agent = Agent::get(agent.get(1).or(Err(INVALID_SYMBOL_NAME))?[0])?;
        symbol.set(executable::with(executable, |it| Ok(it.find(&name, agent)))?.ok_or(INVALID_SYMBOL_NAME)?)
    }

    fn hsa_executable_iterate_symbols(executable: Handle, callback: Optional<SymbolVisitor>, data: *mut c_void) {
        let callback = callback.0.ok_or_else(|| breach!(INVALID_ARGUMENT, "callback is null"))?;
        let loaded = executable::with(executable, |executable| Ok(executable.loaded.clone()))?;
        let mut codes = loaded.iter().flat_map(|it| it.exported()).map(|(symbol, _)| callback(executable, symbol, data));
        codes.find(|code| *code != 0).map_or(Ok(()), |code| Err(code.into()))
    }

    fn hsa_executable_symbol_get_info(executable_symbol: Handle, attribute: u32, value: Answer) {
        let (loaded, index, is_frozen) = executable::symbol(executable_symbol)?;
        let symbol = &loaded.symbols[index];
        log::note("symbol", || Some(&symbol.name));
        match (attribute, &symbol.kernel) {
            /* TYPE */ (0, kernel) => value.set(u32::from(kernel.is_some())),
            /* NAME_LENGTH */ (1, _) => value.set(symbol.name.len() as u32),
            /* NAME, with no terminator */ (2, _) => value.set_bytes(symbol.name.as_bytes()),
            /* VARIABLE_SIZE */ (9, None) => value.set(symbol.size as u32),
            /* KERNARG_SEGMENT_SIZE */ (11, Some(kernel)) => value.set(kernel.kernarg_segment_size),
            /* KERNARG_SEGMENT_ALIGNMENT */ (12, Some(_)) => value.set(KERNARG_ALIGNMENT),
            /* GROUP_SEGMENT_SIZE */ (13, Some(kernel)) => value.set(kernel.group_segment_fixed_size),
            /* PRIVATE_SEGMENT_SIZE */ (14, Some(kernel)) => value.set(kernel.private_segment_fixed_size),
            /* DYNAMIC_CALLSTACK */ (15, Some(kernel)) => value.set(kernel.uses_dynamic_stack),
            /* AGENT */ (20, _) => value.set(loaded.block.pool.owner.handle()),
            /* VARIABLE_ADDRESS and KERNEL_OBJECT */ (21, None) | (22, Some(_)) => {
                require!(is_frozen, INVALID_ARGUMENT, "a symbol has no address until its executable is frozen");
                value.set(loaded.address_of(symbol))
            }
            _ => Err(unknown(attribute)),
        }
    }
}
