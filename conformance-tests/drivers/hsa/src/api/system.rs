use std::ffi::c_char;

use super::unknown;
use crate::abi::{Address, Answer, Optional};
use crate::agent::Agent;
use crate::handlers::EventHandler;
use crate::status::{self, Code, INVALID_ARGUMENT, breach};
use crate::{machine, process};

export! {
    fn hsa_status_string(status: Code, status_string: Option<&mut *const c_char>) -> Code {
        let (Some(text), Some(place)) = (status::describe(status), status_string) else { return INVALID_ARGUMENT };
        *place = text.as_ptr();
        0
    }
}

entry_points! {
    fn hsa_init() {
        process::initialize();
        Ok(())
    }

    fn hsa_shut_down() {
        process::shut_down()
    }

    fn hsa_system_get_info(attribute: u32, value: Answer) {
        const VERSION_MAJOR: u32 = 0;
        const VERSION_MINOR: u32 = 1;
        const TIMESTAMP: u32 = 2;
        const TIMESTAMP_FREQUENCY: u32 = 3;
        const SIGNAL_MAX_WAIT: u32 = 4;
        const SVM_SUPPORTED: u32 = 0x201;
        const SVM_ACCESSIBLE_BY_DEFAULT: u32 = 0x202;
        const XNACK_ENABLED: u32 = 0x206;
        const EXT_VERSION_MAJOR: u32 = 0x207;
        const EXT_VERSION_MINOR: u32 = 0x208;
        match attribute {
            VERSION_MAJOR | EXT_VERSION_MAJOR => value.set(1u16),
            VERSION_MINOR => value.set(14u16),
            EXT_VERSION_MINOR => value.set(6u16),
            TIMESTAMP => value.set(machine::timestamp()),
            TIMESTAMP_FREQUENCY => value.set(machine::TICKS_PER_SECOND),
            SIGNAL_MAX_WAIT => value.set(u64::MAX),
            SVM_SUPPORTED => value.set(true),
            SVM_ACCESSIBLE_BY_DEFAULT | XNACK_ENABLED => value.set(Agent::gpus().all(|gpu| gpu.isa().xnack)),
            _ => Err(unknown(attribute)),
        }
    }

    fn hsa_amd_register_system_event_handler(callback: Optional<EventHandler>, data: Address) {
        let handler = callback.0.ok_or_else(|| breach!(INVALID_ARGUMENT, "callback is null"))?;
        machine::lock().handlers.of_events.push((handler, data));
        Ok(())
    }
}
