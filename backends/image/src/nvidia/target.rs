use std::fmt;

/// A device's compute capability.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub struct Capability {
    pub major: u32,
    pub minor: u32,
}

/// What some code was built for.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) struct Target {
    pub capability: Capability,
    pub reach: Reach,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord)]
pub(crate) enum Reach {
    Portable,
    /// Suffix `f`: it uses features that only its own major version has.
    Family,
    /// Suffix `a`: it uses features that only this very architecture has.
    Exact,
}

impl Target {
    /// `number` is 90 for sm_90.
    pub fn new(number: u32, reach: Reach) -> Self {
        Self { capability: Capability { major: number / 10, minor: number % 10 }, reach }
    }

    pub fn from_name(name: &str) -> Option<Self> {
        let number = name.strip_prefix("sm_").or_else(|| name.strip_prefix("compute_"))?;
        let (number, reach) = match (number.strip_suffix('a'), number.strip_suffix('f')) {
            (Some(number), _) => (number, Reach::Exact),
            (_, Some(number)) => (number, Reach::Family),
            _ => (number, Reach::Portable),
        };
        Some(Self::new(number.parse().ok()?, reach))
    }

    /// For machine code.
    pub fn runs_on(self, device: Capability) -> bool {
        self.capability.major == device.major && self.compiles_for(device)
    }

    /// For PTX.
    pub fn compiles_for(self, device: Capability) -> bool {
        match self.reach {
            Reach::Portable => self.capability <= device,
            Reach::Family => self.capability <= device && self.capability.major == device.major,
            Reach::Exact => self.capability == device,
        }
    }
}

impl fmt::Display for Capability {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(out, "sm_{}{}", self.major, self.minor)
    }
}

impl fmt::Display for Target {
    fn fmt(&self, out: &mut fmt::Formatter<'_>) -> fmt::Result {
        let suffix = match self.reach {
            Reach::Portable => "",
            Reach::Family => "f",
            Reach::Exact => "a",
        };
        write!(out, "{}{suffix}", self.capability)
    }
}
