//! What a case needs of the machine that runs it, and what that machine has.

use std::collections::BTreeMap;

use serde::{Deserialize, Serialize};

/// How a verdict bears on kernels. By default it depends on them from the first launch on.
#[derive(Clone, Copy, Debug, Deserialize, Eq, PartialEq, Serialize)]
#[serde(rename_all = "kebab-case")]
pub enum Kernels {
    /// It depends on some that the launch guard cannot stop at.
    Needed,
    /// It holds whatever they compute.
    Unchecked,
}

#[derive(Clone, Copy, Debug, Default, Deserialize, Serialize)]
#[serde(default, deny_unknown_fields, rename_all = "kebab-case")]
pub struct Needs {
    devices: usize,
    pageable_memory: bool,
    zero_copy: bool,
    pub kernels: Option<Kernels>,
}

/// `support/probe.c` prints the first three.
#[derive(Clone, Debug, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub struct Machine {
    pub devices: usize,
    pub pageable_memory: bool,
    /// Whether maps leave data where it is, in a program that does not ask for that.
    pub zero_copy: bool,
    #[serde(skip)]
    pub only_records_kernels: bool,
    /// The variables that make it so.
    #[serde(skip)]
    pub setup: BTreeMap<String, String>,
}

impl Needs {
    /// Adds a program's needs to those of its case.
    pub fn and(self, program: Self) -> Self {
        Self {
            devices: self.devices.max(program.devices),
            pageable_memory: self.pageable_memory || program.pageable_memory,
            zero_copy: self.zero_copy || program.zero_copy,
            kernels: self.kernels.or(program.kernels),
        }
    }
}

impl Machine {
    pub const CPU: Self = Self {
        devices: 4,
        pageable_memory: true,
        zero_copy: false,
        only_records_kernels: false,
        setup: BTreeMap::new(),
    };
    pub const NO_KERNEL_RUNS: &str = "not run: it checks a kernel's work, and kernels are only recorded";

    /// Each device is a server of its own, and most cases do with two.
    pub fn remote() -> [Self; 2] {
        [2, 4].map(|devices| {
            let setup =
                [("OFFLOAD_REMOTE", vec!["local"; devices].join(",")), ("OFFLOAD_HOST_DEVICES", "0".into())];
            let setup = setup.map(|(name, value)| (name.into(), value)).into();
            Self { devices, pageable_memory: false, setup, ..Self::CPU }
        })
    }

    pub fn lacks(&self, needs: Needs) -> Option<String> {
        if needs.devices > self.devices {
            Some(format!("it needs {} devices, and the machine has {}", needs.devices, self.devices))
        } else if needs.pageable_memory && !self.pageable_memory {
            Some("the device cannot reach pageable host memory".into())
        } else if needs.zero_copy && !self.zero_copy {
            Some("the device does not prefer zero copy".into())
        } else if self.zero_copy && !needs.zero_copy && !needs.pageable_memory {
            Some("it expects maps to copy, and the device prefers zero copy".into())
        } else if needs.kernels == Some(Kernels::Needed) && self.only_records_kernels {
            Some(Self::NO_KERNEL_RUNS.into())
        } else {
            None
        }
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_need_skips_only_where_it_is_not_met() {
        let poor = Machine { devices: 1, pageable_memory: false, only_records_kernels: true, ..Machine::CPU };
        assert_eq!(poor.lacks(Needs::default()), None);
        for text in ["devices = 2", "pageable-memory = true", "kernels = 'needed'"] {
            let needs = Needs::default().and(toml::from_str(text).unwrap());
            assert!(poor.lacks(needs).is_some(), "{text}");
            assert_eq!(Machine::CPU.lacks(needs), None);
        }
    }

    #[test]
    fn zero_copy_is_for_the_cases_that_expect_it() {
        let apu = Machine { zero_copy: true, ..Machine::CPU };
        let runs = |machine: &Machine, text| machine.lacks(toml::from_str(text).unwrap()).is_none();
        assert!(runs(&apu, "zero-copy = true") && runs(&apu, "pageable-memory = true"));
        assert!(!runs(&apu, "") && !runs(&Machine::CPU, "zero-copy = true"));
    }
}
