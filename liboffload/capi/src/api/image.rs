//! Images that are not loaded.

use std::ffi::{CStr, c_void};
use std::{ptr, slice};

use offload_image::{self as image, Format, Image, Kernel, Listing, Storage, Vendor};
use offload_sys::*;

use crate::{Error, Info, Result};

pub unsafe fn iterate_images(
    file: &[u8],
    callback: unsafe extern "C" fn(*const c_void, usize, *mut c_void) -> bool,
    data: *mut c_void,
) -> Result<()> {
    for image in image::find_images(file).map_err(failure)? {
        // SAFETY: the callback is the caller's, and gets the caller's data.
        if !unsafe { callback(image.as_ptr().cast(), image.len(), data) } {
            break;
        }
    }
    Ok(())
}

pub fn image_info(image: &[u8], name: ol_image_info_t) -> Result<Info> {
    let image = Image::parse(image).map_err(failure)?;
    match name {
        ol_image_info_t::FORMAT => Ok(Info::u32(format(image.format()).0)),
        ol_image_info_t::ARCHITECTURE => Ok(Info::text(image.architecture())),
        ol_image_info_t::BACKEND => Ok(Info::u32(backend(image.vendor()).0)),
        unknown => Err(Error::unknown_enumerator("ol_image_info_t", unknown.0)),
    }
}

pub unsafe fn iterate_image_symbols(
    image: &[u8],
    callback: unsafe extern "C" fn(*const ol_image_symbol_t, *mut c_void) -> bool,
    data: *mut c_void,
) -> Result<()> {
    const BLANK: ol_image_symbol_t = ol_image_symbol_t {
        size: size_of::<ol_image_symbol_t>(),
        name: ptr::null(),
        kind: ol_symbol_kind_t::KERNEL,
        knows_parameters: false,
        num_parameters: 0,
        parameters: ptr::null(),
        variable_size: 0,
        storage: ol_image_storage_t(0),
        value_size: 0,
        value: ptr::null(),
    };
    let visit = |name: &[u8], symbol| {
        let name = [name, &[0]].concat();
        // SAFETY: the callback is the caller's, and gets the caller's data and a symbol that outlives the call.
        unsafe { callback(&ol_image_symbol_t { name: name.as_ptr().cast(), ..symbol }, data) }
    };
    let listing = Listing::of(image).map_err(failure)?;
    for Kernel { name, parameters } in listing.kernels() {
        let list = parameters.iter().flatten();
        let list: Vec<_> =
            list.map(|it| ol_kernel_parameter_t { offset: it.offset, size: it.size }).collect();
        let kernel = ol_image_symbol_t {
            knows_parameters: parameters.is_some(),
            num_parameters: list.len(),
            parameters: start_or_null(&list),
            ..BLANK
        };
        if !visit(name, kernel) {
            return Ok(());
        }
    }
    for (name, variable_size, value) in listing.variables() {
        let variable = ol_image_symbol_t {
            kind: ol_symbol_kind_t::GLOBAL_VARIABLE,
            variable_size,
            storage: storage(value.storage),
            value_size: value.bytes.len(),
            value: start_or_null(&value.bytes).cast(),
            ..BLANK
        };
        if !visit(name, variable) {
            break;
        }
    }
    Ok(())
}

pub unsafe fn read_image_global(image: &[u8], name: &CStr, size: usize, value: *mut c_void) -> Result<()> {
    let start = image::read_variable(image, name.to_bytes(), size).map_err(failure)?;
    let value = value.cast::<u8>();
    // SAFETY: the caller has room for `size` bytes, and `start` has no more than the variable.
    unsafe {
        value.copy_from_nonoverlapping(start.as_ptr(), start.len());
        value.add(start.len()).write_bytes(0, size - start.len());
    }
    Ok(())
}

pub unsafe fn write_image_global(image: *mut c_void, size: usize, name: &CStr, value: &[u8]) -> Result<()> {
    if isize::try_from(size).is_err() {
        return Err(Error::validation(ol_errc_t::INVALID_SIZE, "ImageSize > PTRDIFF_MAX"));
    }
    // SAFETY: the caller's image has that size, and holds neither the name nor the value.
    let image = unsafe { slice::from_raw_parts_mut(image.cast(), size) };
    image::write_variable(image, name.to_bytes(), value).map_err(failure)
}

fn start_or_null<T>(list: &[T]) -> *const T {
    if list.is_empty() { ptr::null() } else { list.as_ptr() }
}

fn failure(error: image::Error) -> Error {
    use image::Error::*;
    let code = match error {
        NoVariable(_) => ol_errc_t::NOT_FOUND,
        WrongSize { .. } => ol_errc_t::INVALID_SIZE,
        OutOfReach { .. } | Uncompiled(_) => ol_errc_t::UNSUPPORTED,
        _ => ol_errc_t::INVALID_BINARY,
    };
    Error::new(code, error)
}

fn format(format: Format) -> ol_image_format_t {
    match format {
        Format::Elf => ol_image_format_t::ELF,
        Format::Ptx => ol_image_format_t::PTX,
        Format::FatBinary => ol_image_format_t::FAT_BINARY,
        Format::Bitcode => ol_image_format_t::BITCODE,
        Format::SpirV => ol_image_format_t::SPIRV,
    }
}

fn backend(vendor: Option<Vendor>) -> ol_platform_backend_t {
    match vendor {
        Some(Vendor::Cpu) => ol_platform_backend_t::HOST,
        Some(Vendor::Nvidia) => ol_platform_backend_t::CUDA,
        Some(Vendor::Amd) => ol_platform_backend_t::AMDGPU,
        None => ol_platform_backend_t::UNKNOWN,
    }
}

fn storage(storage: Storage) -> ol_image_storage_t {
    match storage {
        Storage::Plain => ol_image_storage_t::PLAIN,
        Storage::Relocated => ol_image_storage_t::RELOCATED,
        Storage::Zero => ol_image_storage_t::ZERO,
        Storage::Encoded => ol_image_storage_t::ENCODED,
        Storage::Unknown => ol_image_storage_t::UNKNOWN,
    }
}
