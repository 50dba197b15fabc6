//! Status codes.

use std::ffi::CStr;

pub use common::status::{Code, Result};
pub use common::{breach, ensure, require};

macro_rules! codes {
    ($($name:ident = $value:literal, $text:literal;)*) => {
        $(pub const $name: Code = $value;)*

        pub fn describe(code: Code) -> Option<&'static CStr> {
            let text = match code {
                0 => "HSA_STATUS_SUCCESS: no error\0",
                1 => "HSA_STATUS_INFO_BREAK: a traversal was ended early\0",
                ERROR => "HSA_STATUS_ERROR: a generic error\0",
                $($name => concat!("HSA_STATUS_ERROR_", stringify!($name), ": ", $text, "\0"),)*
                _ => return None,
            };
            CStr::from_bytes_with_nul(text.as_bytes()).ok()
        }
    };
}

pub const ERROR: Code = 0x1000;

codes! {
    INVALID_MEMORY_POOL = 40, "the memory pool is invalid";
    MEMORY_APERTURE_VIOLATION = 41, "an agent went outside its address space";
    ILLEGAL_INSTRUCTION = 42, "an agent met an illegal instruction";
    MEMORY_FAULT = 43, "an agent used an address that it cannot reach";
    INVALID_ARGUMENT = 0x1001, "an argument is invalid";
    INVALID_QUEUE_CREATION = 0x1002, "such a queue cannot be made";
    INVALID_ALLOCATION = 0x1003, "such an allocation cannot be made";
    INVALID_AGENT = 0x1004, "the agent is invalid";
    INVALID_SIGNAL = 0x1006, "the signal is invalid";
    INVALID_QUEUE = 0x1007, "the queue is invalid";
    OUT_OF_RESOURCES = 0x1008, "out of resources";
    INVALID_PACKET_FORMAT = 0x1009, "a packet is malformed";
    NOT_INITIALIZED = 0x100b, "the runtime is not initialized";
    INCOMPATIBLE_ARGUMENTS = 0x100d, "the arguments do not go together";
    INVALID_ISA = 0x100f, "the ISA is invalid";
    INVALID_CODE_OBJECT = 0x1010, "the code object is invalid";
    INVALID_EXECUTABLE = 0x1011, "the executable is invalid";
    FROZEN_EXECUTABLE = 0x1012, "the executable is frozen";
    INVALID_SYMBOL_NAME = 0x1013, "there is no such symbol";
    VARIABLE_ALREADY_DEFINED = 0x1014, "a variable is defined twice";
    VARIABLE_UNDEFINED = 0x1015, "a variable is undefined";
    EXCEPTION = 0x1016, "a kernel raised a hardware exception";
    INVALID_ISA_NAME = 0x1017, "the ISA's name is unknown";
    INVALID_EXECUTABLE_SYMBOL = 0x1019, "the symbol is invalid";
    INVALID_CODE_OBJECT_READER = 0x1021, "the code object reader is invalid";
}
