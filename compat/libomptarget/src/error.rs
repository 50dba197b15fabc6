//! Everything that can go wrong, as its reader should hear it.

use offload_support::{self as support, Label};

use crate::abi::Variable;

/// Boxed, so that success costs one register.
pub type Result<T> = std::result::Result<T, Box<Error>>;

#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("there is no device {number}: {}", device_range(*count))]
    NoSuchDevice { number: i64, count: usize },
    #[error("OMP_TARGET_OFFLOAD is mandatory, but {0}")]
    NoDevices(String),
    #[error("the region cannot run: {0}")]
    NoKernel(String),
    #[error(
        "the program passes kernel arguments of version {0}, and this runtime knows versions 1, 2, 3 and 5"
    )]
    UnknownVersion(u32),
    #[error("the region cannot run: {0}")]
    Launch(support::launch::Refusal),
    #[error("its launch environment and reduction buffer: {0}{hint}", hint = more_room(.0))]
    LaunchState(offload::Error),

    #[error("{}{source}{}", subject(source), sequel(source))]
    Mapping { source: Box<support::Error> },
    #[error("{}: its length is negative ({size} bytes)", Variable(*label))]
    NegativeLength { label: Label, size: i64 },
    #[error("{}: {problem}", Variable(*label))]
    BadItem { label: Label, problem: &'static str },

    #[error("{0}")]
    Routine(String),
    #[error("{0}{hint}", hint = more_room(.0))]
    Offload(#[from] offload::Error),
}

impl Error {
    pub fn routine(message: impl ToString) -> Box<Self> {
        Box::new(Self::Routine(message.to_string()))
    }
}

impl From<Box<support::Error>> for Box<Error> {
    #[cold]
    fn from(source: Box<support::Error>) -> Self {
        Box::new(Error::Mapping { source })
    }
}

impl From<offload::Error> for Box<Error> {
    #[cold]
    fn from(source: offload::Error) -> Self {
        Box::new(source.into())
    }
}

fn device_range(count: usize) -> String {
    match count {
        0 => "there are none, and 0 is the host".into(),
        _ => format!("the devices are 0 to {}, and {count} is the host", count - 1),
    }
}

fn subject(error: &support::Error) -> String {
    error.item().map(|item| format!("{}: ", Variable(item.label))).unwrap_or_default()
}

fn more_room(error: &offload::Error) -> &'static str {
    let may_be_confined = error.code() == offload::Code::OUT_OF_RESOURCES && crate::record::is_on();
    if may_be_confined { "; LIBOMPTARGET_RECORD_MEMSIZE sets how much a recorded device has" } else { "" }
}

fn sequel(error: &support::Error) -> String {
    if let support::Error::Device { source, .. } = error {
        return more_room(source).into();
    }
    let name = error.obstacle().and_then(|section| Variable(section.label).name());
    name.map(|name| format!(", which was made for `{name}`")).unwrap_or_default()
}
