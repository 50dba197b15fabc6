//! The kind of device that a case runs on.

use std::env;
use std::process::Command;

use crate::{OL_PLATFORM_BACKEND_HOST, OL_PLATFORM_BACKEND_REMOTE, name_of, ol_platform_backend_t};

const VARIABLE: &str = "OFFLOAD_TEST_TARGET";

#[derive(Clone, Copy, PartialEq)]
pub struct Target {
    /// The back end of its platform.
    pub platform: ol_platform_backend_t,
    /// What drives it, here or on its peer.
    pub backend: ol_platform_backend_t,
}

impl Target {
    pub const HOST: Self = Self { platform: OL_PLATFORM_BACKEND_HOST, backend: OL_PLATFORM_BACKEND_HOST };

    /// The one that this process tests.
    pub fn current() -> Self {
        env::var(VARIABLE).map_or(Self::HOST, |text| Self::parse(&text).expect("two numbers"))
    }

    pub(super) fn choose_for(self, child: &mut Command) {
        child.env(VARIABLE, self.numbers());
    }

    pub(super) fn numbers(self) -> String {
        format!("{} {}", self.platform, self.backend)
    }

    pub(super) fn parse(numbers: &str) -> Option<Self> {
        let (platform, backend) = numbers.split_once(' ')?;
        Some(Self { platform: platform.parse().ok()?, backend: backend.parse().ok()? })
    }

    pub fn is_remote(self) -> bool {
        self.platform == OL_PLATFORM_BACKEND_REMOTE
    }

    /// Such as `cuda` or `remote-host`.
    pub(super) fn name(self) -> String {
        let name = name_of(self.backend, "ol_platform_backend_t").trim_start_matches("OL_PLATFORM_BACKEND_");
        let place = if self.platform == self.backend { "" } else { "remote-" };
        format!("{place}{}", name.to_lowercase())
    }
}
