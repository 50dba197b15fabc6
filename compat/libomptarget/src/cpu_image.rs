//! What a CPU image imports, and where it gets what libomp cannot give.

use std::ffi::CStr;

use object::read::elf::ElfFile64;
use object::{Endianness, Object, ObjectSymbol};
use offload::Import;
use offload_cpu_runtime::image::{ANSWERS, FOR_FLANG};
use offload_cpu_runtime::{Function, fortran};

use crate::device::Started;
use crate::{arch, libomp};

/// The most that any kernel of an image may do with its threads.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub enum ThreadUse {
    /// Any number of them will do.
    SharesWork,
    /// It may count them, or have one wait for another.
    TellsThemApart,
    /// It may ask for a number that its launch does not show.
    NamesANumber,
}

/// The names that an image imports. One that does not parse has none, and will not load either.
pub struct CpuImage<'a>(Vec<&'a [u8]>);

impl<'a> CpuImage<'a> {
    pub fn parse(bytes: &'a [u8]) -> Self {
        let Ok(elf) = ElfFile64::<Endianness>::parse(bytes) else { return Self(Vec::new()) };
        let imports = elf.dynamic_symbols().filter(|symbol| symbol.is_undefined());
        Self(imports.filter_map(|symbol| symbol.name_bytes().ok()).collect())
    }

    pub fn calls_libomp(&self) -> bool {
        self.0.iter().any(|name| is_libomps(name))
    }

    /// Whether it still does once the device runtime has answered what it can.
    pub fn starts_libomp(&self) -> bool {
        self.0.iter().any(|name| is_libomps(name) && ANSWERS.iter().all(|it| it.name.to_bytes() != *name))
    }

    pub fn thread_use(&self) -> ThreadUse {
        const NAMING: &[&str] = &["__kmpc_push_num_threads", "omp_set_num_threads"];
        const TELLING: &[&str] = &[
            "omp_get_thread_num",
            "omp_get_num_threads",
            "omp_get_max_threads",
            "omp_get_team_size",
            "omp_get_ancestor_thread_num",
            "omp_in_parallel",
            "omp_get_active_level",
            "__kmpc_master",
            "__kmpc_masked",
            "__kmpc_single",
            "__kmpc_omp_task",
            "__kmpc_critical",
            "__kmpc_flush",
            "omp_set_lock",
            "omp_set_nest_lock",
            "omp_test_",
            "pthread_cond_",
            "pthread_barrier_",
            "sem_",
            "sched_yield",
        ];
        let has = |starts: &[&str]| {
            self.0.iter().any(|name| starts.iter().any(|it| name.starts_with(it.as_bytes())))
        };
        if has(NAMING) {
            ThreadUse::NamesANumber
        } else if has(TELLING) {
            ThreadUse::TellsThemApart
        } else {
            ThreadUse::SharesWork
        }
    }

    pub fn is_from_flang(&self) -> bool {
        self.imports(fortran::LANDMARK)
    }

    /// What to bind its imports to on `device`.
    pub fn bindings(&self, device: &Started) -> offload::Result<Vec<Import<'static>>> {
        let from_image = |tables: &[&[Function]]| {
            let names = tables.iter().copied().flatten().map(|function| function.name);
            device.runtime_image.imports(device, &names.filter(|name| self.imports(name)).collect::<Vec<_>>())
        };
        match (device.is_remote, self.is_from_flang()) {
            (true, true) => from_image(&[ANSWERS, FOR_FLANG, &fortran::FUNCTIONS]),
            (true, false) => from_image(&[ANSWERS]),
            (false, _) => {
                let mut imports = ready_answers(device.number).map_or_else(|| from_image(&[ANSWERS]), Ok)?;
                if libomp::handle().is_some_and(|libomp| fortran::connect(|name| libomp.symbol(name))) {
                    let import = |Function { name, address }| Import { name, address: address as usize };
                    imports.extend(fortran::FUNCTIONS.map(import));
                }
                if libomp::get().is_some() && self.imports(libomp::REQUEST_TEAMS) {
                    let address = libomp::request_teams as *const () as usize;
                    imports.push(Import { name: libomp::REQUEST_TEAMS, address });
                }
                Ok(imports)
            }
        }
    }

    fn imports(&self, name: &CStr) -> bool {
        self.0.contains(&name.to_bytes())
    }
}

fn is_libomps(name: &[u8]) -> bool {
    name.starts_with(b"omp") || name.windows(3).any(|part| part == b"kmp")
}

/// For a device in this process, where libomp would answer these as the host. Only so many devices have them ready.
fn ready_answers(device: usize) -> Option<Vec<Import<'static>>> {
    let (number, no) = (arch::function_returning(device)?, arch::function_returning(0)?);
    let answers = [
        (c"omp_get_device_num", number),
        (c"omp_get_device_num_", number),
        (c"omp_is_initial_device", no),
        (c"omp_is_initial_device_", no),
        (c"__llvm_omp_indirect_call_lookup", arch::indirect_lookup_for(device)?),
    ];
    Some(answers.map(|(name, address)| Import { name, address }).into())
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn the_most_demanding_import_decides_the_use_of_threads() {
        let with =
            |name: &str| CpuImage(vec![b"__kmpc_fork_call", b"__kmpc_barrier", name.as_bytes()]).thread_use();
        assert_eq!(["sqrt", "__kmpc_reduce_nowait"].map(with), [ThreadUse::SharesWork; 2]);
        assert_eq!(["omp_get_thread_num_", "__kmpc_flush"].map(with), [ThreadUse::TellsThemApart; 2]);
        assert_eq!(with("pthread_cond_wait"), ThreadUse::TellsThemApart);
        assert_eq!(with("__kmpc_push_num_threads_strict"), ThreadUse::NamesANumber);
    }
}
