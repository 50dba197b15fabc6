//! `HSA_DOUBLE_HIDE`: an older runtime, which lacks some functions.

use std::ffi::{CString, c_void};
use std::ptr::null_mut;

use common::{report, variables};

const OPTIONAL: &str = "hsa_amd_memory_async_copy_on_engine,hsa_amd_memory_copy_engine_status,\
                        hsa_amd_memory_async_copy_rect,hsa_amd_svm_prefetch_async,hsa_amd_svm_attributes_set";
const RTLD_DL_SYMENT: i32 = 1;

pub fn apply() {
    let Some(names) = variables::text("HIDE") else { return };
    for name in names.replace("optional", OPTIONAL).split(',') {
        if hide(name).is_none() {
            report::end(&format!("HSA_DOUBLE_HIDE cannot hide {name:?}"));
        }
    }
}

/// Makes a function's entry in this library's dynamic symbol table local, so that the loader passes it over.
fn hide(name: &str) -> Option<()> {
    let name = CString::new(name).ok()?;
    let mut entry: *mut c_void = null_mut();
    // SAFETY: the loader gives the entry, whose page is writable for the one store. Only the constructor runs this.
    unsafe {
        let library = libc::dlopen(c"libhsa-runtime64.so.1".as_ptr(), libc::RTLD_LAZY | libc::RTLD_NOLOAD);
        libc::dladdr1(
            libc::dlsym(library, name.as_ptr()),
            &mut std::mem::zeroed(),
            &mut entry,
            RTLD_DL_SYMENT,
        );
        let info = &raw mut (*std::ptr::NonNull::new(entry.cast::<libc::Elf64_Sym>())?.as_ptr()).st_info;
        let page = info.map_addr(|address| address & !(libc::sysconf(libc::_SC_PAGESIZE) as usize - 1));
        // Some linkers put code on the same page.
        let usual = libc::PROT_READ | libc::PROT_EXEC;
        (libc::mprotect(page.cast(), 1, usual | libc::PROT_WRITE) == 0).then_some(())?;
        *info &= 0xf;
        (libc::mprotect(page.cast(), 1, usual) == 0).then_some(())
    }
}
