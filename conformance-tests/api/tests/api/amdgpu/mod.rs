//! AMD's code objects and limits, and life beside a program's own calls to the HSA runtime.

mod device;
mod images;
mod launch;
