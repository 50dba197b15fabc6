//! Images that are not loaded.

use std::ffi::c_void;
use std::fs;
use std::process::Command;

use offload::image::{Format, Image, Storage, write_global};
use offload::sys::{ol_image_symbol_t, olIterateImageSymbols};
use offload::{Backend, Code, Context, Library, Place, Program, Result};
use offload_capi as _;

const PTX: &[u8] = b".version 8.0
.target sm_90
.visible .global .u16 table[4] = {1, 2};
.visible .global .u32 sum = 1 + 2;
.visible .entry scale(.param .u8 flag, .param .u64 data) { ret; }";

fn shared_object(source: &str) -> Vec<u8> {
    let folder = tempfile::tempdir().unwrap();
    fs::write(folder.path().join("in.c"), source).unwrap();
    let built =
        Command::new("cc").args(["-shared", "-fPIC", "in.c", "-o", "out"]).current_dir(&folder).status();
    assert!(built.unwrap().success());
    fs::read(folder.path().join("out")).unwrap()
}

#[test]
fn a_constructor_sees_what_was_written_into_the_image() -> Result<()> {
    let library = Library::init()?;
    let mut image = shared_object(
        "int level = 1, twice; __attribute__((constructor)) void start(void) { twice = 2 * level; }",
    );
    write_global(&mut image, c"level", &21_i32.to_ne_bytes())?;

    let device = library.devices_for(&image)?[0];
    let context = Context::new(&[device])?;
    let mut twice = 0_i32;
    // SAFETY: the constructor is harmless, and both variables are four bytes.
    unsafe {
        let program = Program::load(&context, device, &image, &[])?;
        let source = Place::on(device, program.global(c"twice")?.address);
        offload::copy(None, Place::host((&raw mut twice).expose_provenance()), source, 4)?;
    }
    assert_eq!(twice, 42);
    Ok(())
}

#[test]
fn an_image_is_described_and_listed() -> Result<()> {
    let _library = Library::init()?;
    let [image] = Image::all_in(PTX)?[..] else { panic!("a bare image is one image") };
    assert_eq!(
        (image.format()?, image.backend()?, &*image.architecture()?),
        (Format::PTX, Backend::CUDA, "sm_90")
    );

    let symbols = image.symbols(6)?;
    let parameters = symbols.kernels[0].parameters.iter().flatten().map(|it| (it.offset, it.size));
    assert_eq!((&*symbols.kernels[0].name, parameters.collect()), (c"scale", vec![(0, 1), (8, 8)]));
    let globals = symbols.globals.iter().map(|it| (&*it.name, it.size, it.storage, it.preview.as_deref()));
    let expected =
        [(c"table", 8, Storage::ENCODED, Some(&[1, 0, 2, 0, 0, 0][..])), (c"sum", 4, Storage::UNKNOWN, None)];
    assert_eq!(globals.collect::<Vec<_>>(), expected);

    let mut table = [0xff; 8];
    image.read_global(c"table", &mut table)?;
    assert_eq!(table, [1, 0, 2, 0, 0, 0, 0, 0]);
    Ok(())
}

#[test]
fn each_failure_has_its_code_and_leaves_the_value_alone() -> Result<()> {
    let _library = Library::init()?;
    for (image, name, code) in [
        (PTX, c"table", Code::INVALID_SIZE),
        (PTX, c"scale", Code::NOT_FOUND),
        (PTX, c"sum", Code::UNSUPPORTED),
        (b"BC\xc0\xde", c"sum", Code::UNSUPPORTED),
        (&PTX[..PTX.len() - 1], c"sum", Code::INVALID_BINARY),
        (b"", c"sum", Code::INVALID_BINARY),
    ] {
        let mut value = [0xff; 4];
        assert_eq!(Image(image).read_global(name, &mut value).unwrap_err().code(), code, "{name:?}");
        assert_eq!(value, [0xff; 4]);
        assert_eq!(write_global(&mut image.to_vec(), name, &value).unwrap_err().code(), code, "{name:?}");
    }
    Ok(())
}

#[test]
fn listing_stops_when_the_callback_says_so() -> Result<()> {
    /// # Safety
    /// `left` points to an `i32` that nothing else is using.
    unsafe extern "C" fn count_down(_: *const ol_image_symbol_t, left: *mut c_void) -> bool {
        // SAFETY: the data is the counter below.
        let left = unsafe { &mut *left.cast::<i32>() };
        *left -= 1;
        *left > 0
    }
    let _library = Library::init()?;
    // At the kernel, at the first of the two variables, and not at all.
    for (mut left, expected) in [(1, 0), (2, 0), (5, 2)] {
        let (image, data) = (PTX.as_ptr().cast(), (&raw mut left).cast());
        // SAFETY: the image has the length passed with it, and the counter outlives the call.
        assert!(unsafe { olIterateImageSymbols(image, PTX.len(), Some(count_down), data) }.is_null());
        assert_eq!(left, expected);
    }
    Ok(())
}
