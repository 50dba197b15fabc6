//! The CUDA double, and NVIDIA's way with constructors.

use std::path::Path;

use anyhow::{Result, bail};
use offload_openmp_tests::Target;
use serde::Deserialize;

use crate::driver::{Driver, Record};
use crate::facts::Facts;
use crate::launch::{Launch, words};

pub struct Cuda;

#[derive(Deserialize)]
#[serde(tag = "event", rename_all = "lowercase")]
enum Event {
    Call { name: String },
    Launch(Launch),
    Breach { name: String, message: String },
    Exit {},
}

impl Driver for Cuda {
    fn target(&self) -> Target {
        Target::Cuda { architecture: "sm_90".into() }
    }

    fn folder_variable(&self) -> &'static str {
        "OFFLOAD_CUDA_DOUBLE"
    }

    fn settings(&self, log: &Path, snapshot_bytes: usize) -> Vec<(String, String)> {
        vec![
            ("CUDA_DOUBLE_LOG".into(), log.display().to_string()),
            ("CUDA_DOUBLE_SNAPSHOT".into(), snapshot_bytes.to_string()),
        ]
    }

    fn read(&self, log: &str) -> Result<Record> {
        let mut record = Record::default();
        for line in log.lines() {
            match serde_json::from_str(line)? {
                Event::Call { name } => record.calls.push(name),
                Event::Launch(launch) => record.launches.push(launch),
                Event::Breach { name, message } => bail!("{name} broke the driver's rules: {message}"),
                Event::Exit {} => {}
            }
        }
        Ok(record)
    }

    /// The bounds of an array of constructors mean something only to the kernel that walks it.
    fn restate(&self, launch: &Launch, facts: &mut Facts) {
        for array in ["init", "fini"] {
            let bounds = ["start", "end"].map(|bound| format!("__{array}_array_{bound}"));
            for bound in &bounds {
                facts.remove(&format!("global {bound}"));
            }
            if launch.kernel == format!("nvptx$device${array}") {
                let [start, end] = bounds.map(|name| launch.global(&name).and_then(|it| words(it).next()));
                let functions = start.zip(end).map(|(start, end)| launch.describe_range(start, end));
                facts.insert("functions to call".into(), functions.unwrap_or_default());
            }
        }
    }

    fn launch_and_wait(&self) -> [&'static str; 2] {
        ["cuLaunchKernel", "cuStreamSynchronize"]
    }
}
