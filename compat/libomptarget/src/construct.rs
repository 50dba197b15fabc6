//! What all device constructs share.

use offload_process::aside;

use crate::abi::{Maps, Source};
use crate::clauses::Clauses;
use crate::device::Started;
use crate::error::{Error, Result};
use crate::{devices, info, report};

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Kind {
    Region,
    EnterData,
    ExitData,
    Update,
}

impl Kind {
    pub fn name(self) -> &'static str {
        match self {
            Self::Region => "target region",
            Self::EnterData => "mapping",
            Self::ExitData => "unmapping",
            Self::Update => "target update",
        }
    }

    pub fn enters(self) -> bool {
        matches!(self, Self::Region | Self::EnterData)
    }

    /// `None` if the construct falls to the host. `meant` is what is [meant by](devices::meant_by) `number`.
    #[inline(always)]
    pub fn device(self, source: Source, number: i64, meant: i64) -> Option<&'static Started> {
        devices::if_ready(meant).or_else(move || {
            aside(move || {
                let device = devices::make_ready_for_construct(number, meant);
                device.unwrap_or_else(|error| report::fatal(format_args!("{source}{}: {error}", self.name())))
            })
        })
    }
}

/// One execution of a construct on a device.
#[derive(Clone, Copy)]
pub struct Construct {
    pub kind: Kind,
    pub source: Source,
    pub nowait: bool,
    pub device: &'static Started,
}

impl Construct {
    /// A construct has no way to report failure, so that ends the program.
    #[cold]
    pub fn fail(&self, place: Option<String>, error: &Error) -> ! {
        let Self { kind, device, .. } = self;
        if info::wants(info::TABLE_ON_FAILURE) {
            info::dump_table(device);
        }
        let (place, hint) = match place {
            Some(place) => (place + ": ", ""),
            None => (String::new(), "\n  Compile with -g to see names and source lines here."),
        };
        report::fatal(format_args!("{place}{} on device {}: {error}{hint}", kind.name(), device.number))
    }

    /// # Safety
    /// The arrays are a compiler's, for this construct.
    #[inline(always)]
    pub unsafe fn decode(&self, maps: &Maps, clauses: &mut Clauses) -> Result<()> {
        // SAFETY: as promised.
        unsafe { maps.decode(self.kind, self.source, self.device.common_flags(), clauses) }?;
        info::describe_construct(self, clauses);
        Ok(())
    }
}
