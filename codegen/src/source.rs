//! A file of the spec, and mistakes located in it.

use std::fs;
use std::path::{Path, PathBuf};

use serde::de::DeserializeOwned;
use toml::Spanned;

use crate::Error;

pub struct Source {
    path: PathBuf,
    text: String,
}

/// Something wrong at a byte of the file being checked.
pub struct Mistake {
    offset: usize,
    cause: String,
}

impl Mistake {
    pub fn at<T>(place: &Spanned<T>, cause: impl Into<String>) -> Self {
        Self { offset: place.span().start, cause: cause.into() }
    }
}

impl Source {
    pub fn read(root: &Path, name: &str) -> Result<Self, Error> {
        let path = Path::new("api-spec").join(name);
        match fs::read_to_string(root.join(&path)) {
            // A checkout's line endings must not reach the output.
            Ok(text) => Ok(Self { path, text: text.replace("\r\n", "\n") }),
            Err(source) => Err(Error::Read { path, source }),
        }
    }

    pub fn parse<T: DeserializeOwned>(&self) -> Result<T, Error> {
        toml::from_str(&self.text).map_err(|error| {
            let offset = error.span().map_or(0, |span| span.start);
            self.locate(Mistake { offset, cause: error.message().to_owned() })
        })
    }

    pub fn locate(&self, Mistake { offset, cause }: Mistake) -> Error {
        let line = 1 + self.text.bytes().take(offset).filter(|&byte| byte == b'\n').count();
        Error::Spec { path: self.path.clone(), line, cause }
    }
}
