//! The images that are built into the suite.

use super::*;
use crate::harness::skip_outside_ci;

pub type Image = &'static [u8];

/// The forms in which `build/recipes.rs` makes an image.
#[derive(Clone, Copy, Debug, PartialEq)]
pub enum Format {
    /// An ELF file of the device's own code.
    Native,
    /// Assembly that the driver compiles.
    Text,
    Bitcode,
    /// LLVM's offload container of `Text` and `Bitcode`.
    Container,
    /// An ELF file for another generation of the vendor's devices.
    OtherArchitecture,
    /// An AMD code object of version 4, where `Native` has 5.
    OlderVersion,
    /// An AMD code object of version 6.
    NewerVersion,
    /// An object file of the device's own code.
    Unlinked,
    /// A container of `OtherArchitecture`, `Native` and `Text`.
    Fat,
    /// A compressed container of `OtherArchitecture` and `Native`.
    CompressedFat,
    /// A compressed container of `OtherArchitecture` and `Text`.
    FatText,
}

/// An image, or the reason why it could not be built.
type Built = std::result::Result<Image, &'static str>;

const IMAGES: &[(ol_platform_backend_t, Format, &str, Built)] =
    include!(concat!(env!("OUT_DIR"), "/images.rs"));

/// The file `name` of `kernels/`, compiled for a back end's devices as far as the tools allowed.
pub fn image(backend: ol_platform_backend_t, name: &str) -> Image {
    match built(backend, name, Format::Native) {
        Err(_) if backend == OL_PLATFORM_BACKEND_CUDA => image_as(backend, name, Format::Text),
        _ => image_as(backend, name, Format::Native),
    }
}

/// Skips the case if the suite was built without the tools for `format`.
pub fn image_as(backend: ol_platform_backend_t, name: &str, format: Format) -> Image {
    built(backend, name, format).unwrap_or_else(|lack| skip_outside_ci(lack))
}

fn built(backend: ol_platform_backend_t, name: &str, format: Format) -> Built {
    let found = IMAGES.iter().find(|it| (it.0, it.1, it.2) == (backend, format, name));
    found.unwrap_or_else(|| panic!("build/recipes.rs makes no {format:?} image {name:?} for this back end")).3
}
