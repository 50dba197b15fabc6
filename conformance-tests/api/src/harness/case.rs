//! How a function becomes a case, and which platforms it runs on.

use super::{Outcome, Target};
use crate::{Fixture, OL_PLATFORM_BACKEND_HOST, ol_platform_backend_t};

/// Registers the function under `#[apply(case)]`. One that takes a [`Fixture`] runs on every kind of device;
/// one that takes nothing runs once, with the library not yet initialised.
#[macro_export]
macro_rules! case {
    ($(#[$doc:meta])* fn $name:ident() $($rest:tt)*) => {
        $crate::case_in!(Once; $(#[$doc])* fn $name() $($rest)*);
    };
    ($($function:tt)*) => {
        $crate::case_in!(EveryPlatform; $($function)*);
    };
}

/// Like [`case`] for a function that takes nothing, but it runs again on a remote CPU.
#[macro_export]
macro_rules! cpu_case {
    ($($function:tt)*) => {
        $crate::case_in!(Cpus; $($function)*);
    };
}

/// Like [`case`], for remote devices alone.
#[macro_export]
macro_rules! remote_case {
    ($($function:tt)*) => {
        $crate::case_in!(Remote; $($function)*);
    };
}

/// Like [`case`], but runs on each kind of GPU whether or not it takes a fixture.
#[macro_export]
macro_rules! gpu_case {
    ($($function:tt)*) => {
        $crate::case_in!(Gpus; $($function)*);
    };
}

/// Like [`gpu_case`], for CUDA alone.
#[macro_export]
macro_rules! cuda_case {
    ($($function:tt)*) => {
        $crate::case_in!(Only($crate::OL_PLATFORM_BACKEND_CUDA); $($function)*);
    };
}

/// Like [`gpu_case`], for AMD's GPUs alone.
#[macro_export]
macro_rules! amdgpu_case {
    ($($function:tt)*) => {
        $crate::case_in!(Only($crate::OL_PLATFORM_BACKEND_AMDGPU); $($function)*);
    };
}

#[macro_export]
macro_rules! case_in {
    ($scope:expr; $(#[$doc:meta])* fn $name:ident() $($rest:tt)*) => {
        $(#[$doc])* fn $name() $($rest)*
        $crate::case_in!($scope, $name, Process);
    };
    ($scope:expr; $(#[$doc:meta])* fn $name:ident $($rest:tt)*) => {
        $(#[$doc])* fn $name $($rest)*
        $crate::case_in!($scope, $name, OnDevice);
    };
    ($scope:expr, $name:ident, $kind:ident) => {
        const _: () = {
            use $crate::harness::Scope::*;
            #[linkme::distributed_slice($crate::harness::CASES)]
            static CASE: $crate::harness::Case = $crate::harness::Case {
                path: concat!(module_path!(), "::", stringify!($name)),
                scope: $scope,
                body: $crate::harness::Body::$kind($name),
            };
        };
    };
}

pub struct Case {
    pub path: &'static str,
    pub scope: Scope,
    pub body: Body,
}

#[derive(Clone, Copy, PartialEq)]
pub enum Scope {
    Once,
    /// Once, and on a remote CPU.
    Cpus,
    EveryPlatform,
    Remote,
    Gpus,
    Only(ol_platform_backend_t),
}

pub enum Body {
    Process(fn() -> Outcome),
    OnDevice(fn(&Fixture) -> Outcome),
}

#[linkme::distributed_slice]
pub static CASES: [Case];

impl Case {
    pub(super) fn name(&self) -> &'static str {
        self.path.split_once("::").map_or(self.path, |(_executable, name)| name)
    }

    pub(super) fn runs_once(&self) -> bool {
        matches!(self.scope, Scope::Once | Scope::Cpus)
    }

    pub(super) fn runs_on(&self, target: Target) -> bool {
        let backend = target.backend;
        match self.scope {
            Scope::Once => false,
            Scope::Cpus => target.is_remote() && backend == OL_PLATFORM_BACKEND_HOST,
            Scope::EveryPlatform => true,
            Scope::Remote => target.is_remote(),
            Scope::Gpus => backend != OL_PLATFORM_BACKEND_HOST,
            Scope::Only(own) => backend == own,
        }
    }
}
