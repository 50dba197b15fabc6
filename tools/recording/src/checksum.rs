//! Checksums catch accidents, not forgers.

use serde_json::Value;

pub fn of_bytes(bytes: &[u8]) -> String {
    format!("{:032x}", xxhash_rust::xxh3::xxh3_128(bytes))
}

/// It does not depend on white space or the order of members, so a description may be formatted anew.
pub fn of_description(mut description: Value) -> String {
    description.sort_all_objects();
    of_bytes(description.to_string().as_bytes())
}
