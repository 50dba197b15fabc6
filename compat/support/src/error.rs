use crate::Section;

pub type Result<T> = std::result::Result<T, Box<Error>>;

/// The text leaves names out, since only the front end can read a [`Label`](crate::Label).
#[derive(Debug, thiserror::Error)]
pub enum Error {
    #[error("it is not present, but must be ({0})")]
    Absent(Section),
    #[error("it ({item}) extends an existing mapping ({existing})")]
    Extends { item: Section, existing: Section },
    #[error("it ({item}) overlaps an existing mapping ({existing})")]
    Taken { item: Section, existing: Section },
    #[error("{:#x} is not the start of an association", .0.start)]
    NotAssociated(Section),
    #[error("a construct still holds it ({0})")]
    Held(Section),
    #[error("{source}")]
    Device { item: Section, source: offload::Error },
    /// Queued work failed, and there is no telling which item it was for.
    #[error("{0}")]
    Queue(offload::Error),
}

impl Error {
    /// What the error is about.
    pub fn item(&self) -> Option<&Section> {
        match self {
            Self::Absent(item) | Self::NotAssociated(item) | Self::Held(item) => Some(item),
            Self::Extends { item, .. } | Self::Taken { item, .. } | Self::Device { item, .. } => Some(item),
            Self::Queue(_) => None,
        }
    }

    /// The mapping that is in the way.
    pub fn obstacle(&self) -> Option<&Section> {
        match self {
            Self::Extends { existing, .. } | Self::Taken { existing, .. } => Some(existing),
            _ => None,
        }
    }

    pub(crate) fn queue(source: offload::Error) -> Box<Self> {
        Box::new(Self::Queue(source))
    }

    pub(crate) fn on(item: Section) -> impl FnOnce(offload::Error) -> Box<Self> {
        move |source| Box::new(Self::Device { item, source })
    }
}
