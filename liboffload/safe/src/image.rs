//! Images that are not loaded.
