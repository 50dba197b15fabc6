//! The file that libomp keeps in `/dev/shm` for each process, and leaves behind if that is killed.
//!
//! One that was killed as it started leaves a blank file. libomp then refuses to start in whichever process next gets its
//! number, and the suites start enough of them to come round.

use std::fs;
use std::path::Path;

/// Removes this user's, of processes that have ended.
pub fn sweep() {
    sweep_in(Path::new("/dev/shm"), rustix::process::getuid().as_raw());
}

fn sweep_in(folder: &Path, user: u32) {
    let is_stale = |name: &str| {
        let process = name.strip_prefix("__KMP_REGISTERED_LIB_")?.strip_suffix(&format!("_{user}"))?;
        Some(!Path::new("/proc").join(process).exists())
    };
    for file in fs::read_dir(folder).into_iter().flatten().flatten() {
        if file.file_name().to_str().and_then(is_stale) == Some(true) {
            // Another sweep may have been first.
            let _ = fs::remove_file(file.path());
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn only_this_users_files_of_ended_processes_go() {
        let (folder, live, ended) = (tempfile::tempdir().unwrap(), std::process::id(), u32::MAX);
        let name = |process, user| format!("__KMP_REGISTERED_LIB_{process}_{user}");
        let files = [name(ended, 7), name(ended, 17), name(live, 7), format!("other_{ended}_7")];
        let files = files.map(|name| folder.path().join(name));
        files.iter().for_each(|file| fs::write(file, "").unwrap());
        sweep_in(folder.path(), 7);
        assert_eq!(files.map(|file| file.exists()), [false, true, true, true]);
    }
}
