//! NVIDIA's image formats, and life beside a program's own calls to the driver.

mod device;
mod driver;
mod images;
mod interop;
mod limits;
mod linking;
