//! Runs independent checks to the end, so that one failure does not hide the next.

use anyhow::{Result, ensure};

#[derive(Default)]
#[must_use = "failures are reported by `finish`"]
pub struct Steps {
    failed: Vec<String>,
}

impl Steps {
    pub fn run(&mut self, name: &str, step: impl FnOnce() -> Result<()>) {
        eprintln!("==> {name}");
        if let Err(error) = step() {
            eprintln!("error: {error:#}");
            self.failed.push(name.to_owned());
        }
    }

    pub fn finish(self) -> Result<()> {
        ensure!(self.failed.is_empty(), "failed: {}", self.failed.join(", "));
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use anyhow::bail;

    use super::*;

    #[test]
    fn every_failure_is_reported() {
        let mut steps = Steps::default();
        steps.run("first", || bail!("no"));
        steps.run("second", || Ok(()));
        steps.run("third", || bail!("no"));
        steps.run("fourth", || Ok(()));
        assert_eq!(steps.finish().unwrap_err().to_string(), "failed: first, third");
    }
}
