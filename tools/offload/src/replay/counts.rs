//! A list of counts on the command line.

use std::iter::successors;
use std::str::FromStr;

#[derive(Clone)]
pub struct Counts(pub Vec<u32>);

impl FromStr for Counts {
    type Err = String;

    fn from_str(text: &str) -> Result<Self, String> {
        let count = |text: &str| match text.trim().parse::<i32>() {
            Ok(count @ 1..) => Ok(count as u32),
            _ => Err(format!("{text:?} is not a count from 1 to {}", i32::MAX)),
        };
        let mut counts = Vec::new();
        for item in text.split(',') {
            let (first, last) = item.split_once("..").unwrap_or((item, item));
            let (first, last) = (count(first)?, count(last)?);
            if first > last {
                return Err(format!("{item:?} runs backwards"));
            }
            counts.extend(
                successors(Some(first), |count| count.checked_mul(2)).take_while(|&count| count < last),
            );
            counts.push(last);
        }
        counts.sort_unstable();
        counts.dedup();
        Ok(Self(counts))
    }
}
