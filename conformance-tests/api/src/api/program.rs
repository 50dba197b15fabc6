//! Programs and symbols.

use std::ffi::CString;

use super::*;

impl Program {
    pub fn destroy(self) -> Result {
        // SAFETY: the argument is a handle.
        unsafe { ol!(olDestroyProgram(self.raw())) }
    }

    pub fn run_destructors(self) -> Result {
        // SAFETY: the argument is a handle.
        unsafe { ol!(olRunDestructors(self.raw())) }
    }

    pub fn symbol(self, name: &str, kind: ol_symbol_kind_t) -> Result<Symbol> {
        let name = CString::new(name).expect("a name has no NUL");
        // SAFETY: the name is a C string, and the output has room.
        output(|symbol| unsafe { ol!(olGetSymbol(self.raw(), name.as_ptr(), kind, symbol)) })
    }

    pub fn kernel(self, name: &str) -> Result<Symbol> {
        self.symbol(name, OL_SYMBOL_KIND_KERNEL)
    }

    pub fn variable(self, name: &str) -> Result<Symbol> {
        self.symbol(name, OL_SYMBOL_KIND_GLOBAL_VARIABLE)
    }

    pub fn each_symbol(self, kind: ol_symbol_kind_t, mut visit: impl FnMut(Symbol) -> bool) -> Result {
        // SAFETY: the callback and its data belong together.
        iterate(
            |id| visit(Symbol(id)),
            |callback, data| unsafe { ol!(olIterateSymbols(self.raw(), kind, callback, data)) },
        )
    }

    /// The memory of a variable, given the device that the program is loaded on.
    pub fn global(self, device: Device, name: &str) -> Result<Memory> {
        let variable = self.variable(name)?;
        let address = variable.info(OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS)?;
        Ok(Memory { address, size: variable.info(OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE)?, device })
    }
}

impl Symbol {
    pub fn read<T: Pod>(self) -> Result<T> {
        // SAFETY: the value comes with its own length.
        value_output(|value| unsafe { ol!(olReadGlobal(self.raw(), size_of::<T>(), value)) })
    }

    pub fn write<T: Pod>(self, value: T) -> Result {
        // SAFETY: the value comes with its own length.
        unsafe { ol!(olWriteGlobal(self.raw(), size_of::<T>(), (&raw const value).cast())) }
    }
}
