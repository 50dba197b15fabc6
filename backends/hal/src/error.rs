use offload_sys::ol_errc_t;

pub type Result<T> = std::result::Result<T, Error>;

#[derive(Clone, Debug, thiserror::Error)]
pub enum Error {
    /// A platform has no devices, which is not a failure.
    #[error("{0}")]
    Unavailable(String),
    #[error("out of memory")]
    OutOfMemory,
    #[error("some of those addresses are taken")]
    AddressTaken,
    #[error("{0}")]
    InvalidImage(String),
    #[error("{0}")]
    Compile(String),
    #[error("{0}")]
    Link(String),
    #[error("{0}")]
    InvalidLaunch(String),
    #[error("{0}")]
    InvalidValue(String),
    /// A kernel did something illegal, or the device is lost. Whichever call learns of it is not to blame.
    #[error("{0}")]
    Fault(String),
    /// Unlike a fault, this stops only the kernel's own queue.
    #[error("the kernel {name:?} failed: {cause}")]
    Kernel { name: String, cause: String },
    /// `code` is the vendor's own.
    #[error("{call} failed: {text}")]
    Vendor { call: &'static str, code: u32, text: String, kind: ol_errc_t },
    /// One of the others, as a peer worded it.
    #[error("{text}")]
    Remote { kind: ol_errc_t, text: String },
    #[error("{0} is not supported")]
    Unsupported(&'static str),
    #[error("the process forked while this work was running, and the child did not inherit it")]
    LostInFork,
    #[error("cannot {action}: {}", std::io::Error::from_raw_os_error(*errno))]
    System { action: &'static str, errno: i32 },
}

impl Error {
    pub fn system(action: &'static str, cause: impl Into<std::io::Error>) -> Self {
        Self::System { action, errno: cause.into().raw_os_error().unwrap_or_default() }
    }

    #[cold]
    pub fn launch(why: std::fmt::Arguments<'_>) -> Self {
        Self::InvalidLaunch(why.to_string())
    }

    /// `suspects` are the kernels that may have been running.
    #[cold]
    pub fn fault(suspects: impl IntoIterator<Item = impl AsRef<str>>, cause: &str) -> Self {
        let mut names: Vec<_> = suspects.into_iter().map(|name| format!("{:?}", name.as_ref())).collect();
        names.sort_unstable();
        names.dedup();
        Self::Fault(match names.as_slice() {
            [] => format!("a kernel that was not launched through this library faulted: {cause}"),
            [name] => format!("the kernel {name} faulted: {cause}"),
            _ => format!("one of the kernels {} faulted: {cause}", names.join(", ")),
        })
    }

    pub fn forked(runtime: &str) -> Self {
        Self::Unavailable(format!(
            "{runtime} was started before a fork, and the child cannot use it; call exec, or fork earlier"
        ))
    }

    pub fn code(&self) -> ol_errc_t {
        match self {
            Self::Unavailable(_) | Self::LostInFork | Self::Fault(_) | Self::Kernel { .. } => {
                ol_errc_t::BACKEND_FAILURE
            }
            Self::OutOfMemory | Self::AddressTaken | Self::System { .. } => ol_errc_t::OUT_OF_RESOURCES,
            Self::InvalidImage(_) => ol_errc_t::INVALID_BINARY,
            Self::Compile(_) => ol_errc_t::COMPILE_FAILURE,
            Self::Link(_) => ol_errc_t::LINK_FAILURE,
            Self::InvalidValue(_) => ol_errc_t::INVALID_VALUE,
            Self::Vendor { kind, .. } | Self::Remote { kind, .. } => *kind,
            Self::InvalidLaunch(_) => ol_errc_t::INVALID_ARGUMENT,
            Self::Unsupported(_) => ol_errc_t::UNSUPPORTED,
        }
    }
}
