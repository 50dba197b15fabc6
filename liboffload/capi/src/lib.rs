//! The exported C API.
//!
//! `generated` holds every entry point with its argument checks. Each calls one function of `api`, which turns
//! handles into objects and passes them to the core.

mod activity;
mod api;
mod backends;
mod entry;
mod error;
#[allow(clippy::missing_safety_doc, reason = "stated once, at the top of the module")]
mod generated;
mod handles;
mod info;
mod lifecycle;
mod objects;
mod records;
mod settings;
mod tools;
mod trace;

use error::{Error, Result};
use info::Info;
