//! Programs and their symbols.

use std::ffi::{CStr, c_char, c_void};
use std::fmt::Display;
use std::sync::Arc;

use offload_core::{InitialValue, Program, Recipe};
use offload_hal::SymbolKind;
use offload_process::sync::Mutex;
use offload_sys::*;

use crate::activity::{Activity, Subject};
use crate::objects::{
    CONTEXTS, DEVICES, PROGRAMS, ProgramObject, SYMBOLS, Symbol, SymbolObject, Symbols, adopt,
};
use crate::{Error, Info, Result};

pub fn create_program(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    image: &[u8],
) -> Result<ol_program_handle_t> {
    load(context, device, &Recipe { images: &[image], ..Recipe::default() })
}

pub unsafe fn create_program_with_imports(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    image: &[u8],
    imports: &[ol_import_t],
) -> Result<ol_program_handle_t> {
    let imports = each(imports, |index, import| {
        // SAFETY: each name is the caller's C string.
        let name = unsafe { name_at(import.name, format_args!("Imports[{index}].Name")) }?;
        Ok((name, import.address.expose_provenance()))
    })?;
    load(context, device, &Recipe { images: &[image], imports: &imports, ..Recipe::default() })
}

pub unsafe fn build_program(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    modules: &[ol_module_t],
    values: &[ol_initial_value_t],
) -> Result<ol_program_handle_t> {
    // SAFETY: each name is the caller's C string, and each buffer has the size that comes with it.
    unsafe {
        let images = each(modules, |index, module| {
            bytes_at(module.data, module.size, format_args!("Modules[{index}].Data"))
        })?;
        let values = each(values, |index, value| {
            Ok(InitialValue {
                name: name_at(value.name, format_args!("Values[{index}].Name"))?,
                bytes: bytes_at(value.value, value.size, format_args!("Values[{index}].Value"))?,
                is_optional: value.optional,
            })
        })?;
        load(context, device, &Recipe { images: &images, values: &values, ..Recipe::default() })
    }
}

fn load(
    context: ol_context_handle_t,
    device: ol_device_handle_t,
    recipe: &Recipe<'_>,
) -> Result<ol_program_handle_t> {
    let owner = CONTEXTS.get(context)?;
    let target = owner.device(device)?;
    let activity = Activity::begin(|| Ok(Subject::load(device, recipe.images)));
    let handle = Program::load(&owner.context, target, recipe).map_err(Error::from).and_then(|program| {
        let symbols = Mutex::new(Some(Symbols::new()));
        adopt(&PROGRAMS, context, ProgramObject { program: Arc::new(program), context, device, symbols })
    });
    activity.end_with(None, handle, |record, &handle| record.program = handle)
}

fn each<T, U>(items: &[T], read: impl Fn(usize, &T) -> Result<U>) -> Result<Vec<U>> {
    items.iter().enumerate().map(|(index, item)| read(index, item)).collect()
}

/// # Safety
/// `name` is null or a C string.
unsafe fn name_at<'a>(name: *const c_char, field: impl Display) -> Result<&'a [u8]> {
    // SAFETY: as promised.
    if name.is_null() { Err(null(field)) } else { Ok(unsafe { CStr::from_ptr(name) }.to_bytes()) }
}

/// # Safety
/// `start` is null or has `size` bytes.
unsafe fn bytes_at<'a>(start: *const c_void, size: usize, field: impl Display) -> Result<&'a [u8]> {
    if start.is_null() {
        return Err(null(field));
    }
    if size > isize::MAX as usize {
        return Err(Error::new(ol_errc_t::INVALID_SIZE, format_args!("{field} cannot have {size} bytes")));
    }
    // SAFETY: as promised.
    Ok(unsafe { std::slice::from_raw_parts(start.cast(), size) })
}

fn null(field: impl Display) -> Error {
    Error::validation(ol_errc_t::INVALID_NULL_POINTER, format_args!("{field} == NULL"))
}

pub fn run_destructors(program: ol_program_handle_t) -> Result<()> {
    Ok(PROGRAMS.get(program)?.program.destruct()?)
}

pub fn destroy_program(program: ol_program_handle_t) -> Result<()> {
    let activity = Activity::begin(|| Ok(Subject::unload(PROGRAMS.get(program)?.device, program)));
    activity.end(None, PROGRAMS.remove(program).map(|object| object.withdraw_symbols()))
}

pub fn is_valid_binary(device: ol_device_handle_t, image: &[u8]) -> Result<bool> {
    Ok(DEVICES.get(device)?.device.check_image(image).is_ok())
}

pub fn check_binary(device: ol_device_handle_t, image: &[u8]) -> Result<()> {
    Ok(DEVICES.get(device)?.device.check_image(image)?)
}

pub fn program_info(program: ol_program_handle_t, name: ol_program_info_t) -> Result<Info> {
    let object = PROGRAMS.get(program)?;
    match name {
        ol_program_info_t::IMAGE_BASE => Ok(Info::word(object.program.image().as_ptr().expose_provenance())),
        ol_program_info_t::IMAGE_SIZE => Ok(Info::word(object.program.image().len())),
        unknown => Err(Error::unknown_enumerator("ol_program_info_t", unknown.0)),
    }
}

pub fn get_symbol(
    program: ol_program_handle_t,
    name: &CStr,
    kind: ol_symbol_kind_t,
) -> Result<ol_symbol_handle_t> {
    symbol(&*PROGRAMS.get(program)?, name.to_bytes(), symbol_kind(kind)?)
}

pub unsafe fn iterate_symbols(
    program: ol_program_handle_t,
    kind: ol_symbol_kind_t,
    callback: unsafe extern "C" fn(ol_symbol_handle_t, *mut c_void) -> bool,
    data: *mut c_void,
) -> Result<()> {
    let (object, kind) = (PROGRAMS.get(program)?, symbol_kind(kind)?);
    for name in object.program.names(kind)? {
        // SAFETY: the callback is the caller's, and gets the caller's data.
        if !unsafe { callback(symbol(&object, &name, kind)?, data) } {
            break;
        }
    }
    Ok(())
}

fn symbol_kind(kind: ol_symbol_kind_t) -> Result<SymbolKind> {
    match kind {
        ol_symbol_kind_t::KERNEL => Ok(SymbolKind::Kernel),
        ol_symbol_kind_t::GLOBAL_VARIABLE => Ok(SymbolKind::Global),
        unknown => Err(Error::unknown_enumerator("ol_symbol_kind_t", unknown.0)),
    }
}

/// The one handle of a symbol, issued when it is first asked for.
fn symbol(object: &ProgramObject, name: &[u8], kind: SymbolKind) -> Result<ol_symbol_handle_t> {
    let mut symbols = object.symbols.lock();
    let symbols = symbols
        .as_mut()
        .ok_or_else(|| Error::new(ol_errc_t::INVALID_ARGUMENT, "the program was destroyed"))?;
    let key = (kind, name.into());
    if let Some(&handle) = symbols.get(&key) {
        return Ok(handle);
    }
    let symbol = match kind {
        SymbolKind::Kernel => Symbol::Kernel(object.program.kernel(name)?),
        SymbolKind::Global => Symbol::Global(object.program.global(name)?),
    };
    let handle = SYMBOLS.insert(SymbolObject { symbol, name: name.into(), device: object.device })?;
    symbols.insert(key, handle);
    Ok(handle)
}

pub unsafe fn read_global(symbol: ol_symbol_handle_t, size: usize, value: *mut c_void) -> Result<()> {
    let object = SYMBOLS.get(symbol)?;
    let (global, activity) =
        (object.global()?, Activity::begin(|| Subject::global(symbol, value, size, true)));
    // SAFETY: the caller's buffer is as long as it says.
    activity.end(None, unsafe { global.read(value.cast(), size) }.map_err(Error::from))
}

pub fn write_global(symbol: ol_symbol_handle_t, value: &[u8]) -> Result<()> {
    let (object, start) = (SYMBOLS.get(symbol)?, value.as_ptr().cast());
    let (global, activity) =
        (object.global()?, Activity::begin(|| Subject::global(symbol, start, value.len(), false)));
    activity.end(None, global.write(value).map_err(Error::from))
}

pub fn symbol_info(symbol: ol_symbol_handle_t, name: ol_symbol_info_t) -> Result<Info> {
    let object = SYMBOLS.get(symbol)?;
    Ok(match name {
        ol_symbol_info_t::KIND => Info::u32(match object.symbol {
            Symbol::Kernel(_) => ol_symbol_kind_t::KERNEL.0,
            Symbol::Global(_) => ol_symbol_kind_t::GLOBAL_VARIABLE.0,
        }),
        ol_symbol_info_t::NAME => Info::text(&object.name),
        ol_symbol_info_t::GLOBAL_VARIABLE_ADDRESS => Info::word(object.global()?.address()),
        ol_symbol_info_t::GLOBAL_VARIABLE_SIZE => Info::word(object.global()?.size()),
        ol_symbol_info_t::GLOBAL_VARIABLE_HOST_ADDRESS => {
            Info::word(object.global()?.initial_value().map_or(0, |bytes| bytes.as_ptr().expose_provenance()))
        }
        ol_symbol_info_t::KERNEL_STATIC_BLOCK_MEM_SIZE => Info::u32(object.kernel()?.static_shared_memory()),
        ol_symbol_info_t::KERNEL_MAX_THREADS => Info::u32(object.kernel()?.max_group_size()),
        ol_symbol_info_t::KERNEL_ADDRESS => {
            let none = || Error::new(ol_errc_t::UNSUPPORTED, "only a CPU's plain kernel has an address");
            Info::word(object.kernel()?.address().ok_or_else(none)?)
        }
        ol_symbol_info_t::KERNEL_PARAMETERS => {
            let unknown =
                || Error::new(ol_errc_t::UNSUPPORTED, "the image does not describe the kernel's parameters");
            Info::words(
                object.kernel()?.parameters().ok_or_else(unknown)?.iter().flat_map(|it| [it.offset, it.size]),
            )
        }
        unknown => return Err(Error::unknown_enumerator("ol_symbol_info_t", unknown.0)),
    })
}
