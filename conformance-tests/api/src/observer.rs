//! The process that holds a CPU device's memory and programs: this one, or a server.

use crate::process::{mapping_in, statistic_in};
use crate::*;

/// Asks with kernels, from a context of its own.
pub struct Observer {
    on: Fixture,
    program: Program,
}

impl Fixture {
    pub fn observer(&self) -> Outcome<Observer> {
        let on = self.other_context()?;
        Ok(Observer { on, program: on.load("observer")? })
    }
}

impl Observer {
    pub fn process_id(&self) -> Result<u32> {
        Ok(self.run(self.kernel("find_process_id")?)? as u32)
    }

    /// See [`process::mapping_at`].
    pub fn mapping_at(&self, address: usize) -> Outcome<Option<String>> {
        mapping_in(&self.read("/proc/self/maps")?, address)
    }

    pub fn open_files(&self) -> Result<usize> {
        self.run(self.kernel("count_open_files")?)
    }

    /// A line such as `VmSize:   1024 kB` of a file in `/proc`, in bytes.
    pub fn statistic(&self, file: &str, name: &str) -> Outcome<usize> {
        statistic_in(&self.read(file)?, name)
    }

    pub fn address_space(&self) -> Outcome<usize> {
        self.statistic("/proc/self/status", "VmSize")
    }

    /// Lets the address space grow by only `headroom` bytes from now on.
    pub fn limit_address_space(&self, headroom: usize) -> Outcome {
        let limit = self.kernel("limit_address_space")?.value(self.address_space()? + headroom);
        assert_eq!(self.run(limit)?, 0, "the result of setrlimit");
        Ok(())
    }

    fn read(&self, file: &str) -> Outcome<String> {
        let [path, text] = ["path", "text"].map(|name| self.program.global(self.on.device, name));
        path?.range(0, file.len() + 1).write(&[file.as_bytes(), &[0]].concat())?;
        let (text, size) = (text?, self.run(self.kernel("read_text")?)?);
        assert!((1..text.size).contains(&size), "{size} bytes were read of {file}");
        Ok(String::from_utf8(text.range(0, size).read()?)?)
    }

    fn kernel(&self, name: &str) -> Result<Launch> {
        self.on.launch(self.program, name)
    }

    fn run(&self, launch: Launch) -> Result<usize> {
        launch.on(BLOCKING)?;
        self.program.variable("number")?.read()
    }
}
