//! Guarded memory, and the faults that it causes.

use offload_sys::{ol_fault_access_t, ol_fault_info_t as Name, *};

use crate::error::{check, output};
use crate::{Address, Context, Device, Result, query};

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Access {
    Read,
    Write,
    Execute,
}

/// What stopped a device.
#[derive(Clone, Debug)]
pub struct Fault {
    /// Such as a signal's name.
    pub cause: String,
    pub access: Option<(Access, Address)>,
    /// An address in the faulting instruction, then one in each call that led there. Empty if it was noticed later.
    pub call_stack: Vec<Address>,
}

impl Context {
    /// Device memory that is allocated from now on starts as `poison`, and stops a kernel that strays from it.
    pub fn guard_memory(&self, poison: u32) -> Result<()> {
        // SAFETY: it takes only a handle.
        unsafe { check(olGuardMemory(self.0, poison)) }
    }
}

impl Device {
    /// `None` unless a call has failed because of one, on a device that keeps a record.
    pub fn fault(self) -> Result<Option<Fault>> {
        // SAFETY: each query is given room for its type.
        unsafe {
            let size = |name| move |size| olGetFaultInfoSize(self.0, name, size);
            let value = |name| move |size, value| olGetFaultInfo(self.0, name, size, value);
            let cause = query::text(size(Name::CAUSE), value(Name::CAUSE))?;
            if cause.is_empty() {
                return Ok(None);
            }
            let access = match query::value(value(Name::ACCESS))? {
                ol_fault_access_t::READ => Some(Access::Read),
                ol_fault_access_t::WRITE => Some(Access::Write),
                ol_fault_access_t::EXECUTE => Some(Access::Execute),
                _ => None,
            };
            let address = query::value(value(Name::ADDRESS))?;
            let mut call_stack = vec![0; output(size(Name::CALL_STACK))? / size_of::<Address>()];
            if !call_stack.is_empty() {
                check(value(Name::CALL_STACK)(size_of_val(&*call_stack), call_stack.as_mut_ptr().cast()))?;
            }
            Ok(Some(Fault { cause, access: access.map(|access| (access, address)), call_stack }))
        }
    }
}
