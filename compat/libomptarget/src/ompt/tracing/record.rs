//! `ompt_record_ompt_t`, with the members that a device has.

use std::ffi::{c_int, c_uint};

use crate::ompt::callbacks::{self as ompt, Callback, Id};

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Record {
    /// The number of the callback that it stands for.
    pub kind: c_int,
    pub time: u64,
    pub thread: Id,
    pub target: Id,
    pub body: Members,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub union Members {
    target: Target,
    data: DataOp,
    kernel: Kernel,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Target {
    pub kind: c_int,
    pub endpoint: c_int,
    pub device: c_int,
    pub task: Id,
    pub target: Id,
    pub code: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct DataOp {
    pub operation: Id,
    pub kind: c_int,
    pub from: usize,
    pub from_device: c_int,
    pub to: usize,
    pub to_device: c_int,
    pub bytes: usize,
    pub end_time: u64,
    pub code: usize,
}

#[derive(Clone, Copy)]
#[repr(C)]
pub struct Kernel {
    pub operation: Id,
    pub requested_teams: c_uint,
    pub granted_teams: c_uint,
    pub end_time: u64,
}

#[derive(Clone, Copy)]
pub enum Body {
    Target(Target),
    Data(DataOp),
    Kernel(Kernel),
}

/// The plain and the EMI number of each event that can be traced, in the order of [`Body`].
pub const EVENTS: [[c_int; 2]; 3] = [
    [ompt::Target::NUMBER, ompt::TargetEmi::NUMBER],
    [ompt::DataOp::NUMBER, ompt::DataOpEmi::NUMBER],
    [ompt::Submit::NUMBER, ompt::SubmitEmi::NUMBER],
];

impl Body {
    pub fn numbers(&self) -> [c_int; 2] {
        match self {
            Self::Target(_) => EVENTS[0],
            Self::Data(_) => EVENTS[1],
            Self::Kernel(_) => EVENTS[2],
        }
    }

    /// `groups` is a GPU's answer to the request for teams.
    pub fn finished(self, end_time: u64, groups: Option<c_uint>) -> Members {
        match self {
            Self::Target(target) => Members { target },
            Self::Data(data) => Members { data: DataOp { end_time, ..data } },
            Self::Kernel(kernel) => {
                let granted_teams = groups.unwrap_or(kernel.granted_teams);
                Members { kernel: Kernel { end_time, granted_teams, ..kernel } }
            }
        }
    }
}
