//! Where a replay's memory differs from what the recorded launch left.

use serde::{Deserialize, Serialize};

/// How many bytes of a difference are shown. They are aligned, so that a number is seen whole.
const SAMPLE: usize = 8;

#[derive(Debug, Default, PartialEq, Deserialize, Serialize)]
pub struct Comparison {
    pub compared: usize,
    /// How many of those bytes the recorded launch had changed.
    pub changed: usize,
    pub differences: Vec<Difference>,
}

/// All that differs in one piece of memory.
#[derive(Debug, PartialEq, Deserialize, Serialize)]
pub struct Difference {
    pub title: String,
    pub size: usize,
    pub count: usize,
    /// The offsets of the bytes that differ first and last.
    pub first: usize,
    pub last: usize,
    pub sample_offset: usize,
    pub recorded: Vec<u8>,
    pub replayed: Vec<u8>,
}

impl Comparison {
    /// The three have one length.
    pub fn add(&mut self, title: String, before: &[u8], recorded: &[u8], replayed: &[u8]) {
        self.compared += recorded.len();
        self.changed += before.iter().zip(recorded).filter(|(before, after)| before != after).count();
        if recorded == replayed {
            return;
        }
        let mut offsets = (0..recorded.len()).filter(|&offset| recorded[offset] != replayed[offset]);
        let first = offsets.next().unwrap_or_default();
        let (count, last) = offsets.fold((1, first), |(count, _), offset| (count + 1, offset));
        let start = first / SAMPLE * SAMPLE;
        let sample = |bytes: &[u8]| bytes[start..].iter().take(SAMPLE).copied().collect();
        self.differences.push(Difference {
            title,
            size: recorded.len(),
            count,
            first,
            last,
            sample_offset: start,
            recorded: sample(recorded),
            replayed: sample(replayed),
        });
    }
}
