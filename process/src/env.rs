//! Reads environment variables the way people type them.
//!
//! Case and surrounding spaces do not matter, and an empty value counts as unset. A value that does not parse
//! is ignored with a warning that names the variable and what it takes.

use std::fmt::Display;
use std::io::Write;
use std::ops::RangeInclusive;

const SWITCH: [(&str, bool); 8] = [
    ("1", true),
    ("on", true),
    ("true", true),
    ("yes", true),
    ("0", false),
    ("off", false),
    ("false", false),
    ("no", false),
];

/// The environment, as seen by the library whose name starts each warning.
#[derive(Clone, Copy)]
pub struct Environment {
    library: &'static str,
}

impl Environment {
    pub const fn of(library: &'static str) -> Self {
        Self { library }
    }

    /// Whether the variable is set to anything at all.
    pub fn is_set(self, name: &str) -> bool {
        std::env::var_os(name).is_some()
    }

    /// Whether `word` is an item of a list that is somebody else's to check.
    pub fn includes(self, name: &str, word: &str) -> bool {
        self.read(name, |text| Ok(text.split(',').any(|item| item.trim() == word))).unwrap_or(false)
    }

    pub fn switch(self, name: &str) -> Option<bool> {
        self.choice(name, &SWITCH)
    }

    /// A whole number, in decimal or with `0x` in hexadecimal.
    pub fn number(self, name: &str, range: RangeInclusive<i64>) -> Option<i64> {
        self.read(name, |text| parse_number(text, &range))
    }

    pub fn choice<T: Copy>(self, name: &str, choices: &[(&str, T)]) -> Option<T> {
        self.read(name, |text| parse_choice(text, choices))
    }

    /// Some of `choices`, apart by commas, semicolons or spaces.
    pub fn list<T: Copy>(self, name: &str, choices: &[(&str, T)]) -> Option<Vec<T>> {
        self.read(name, |text| parse_list(text, choices))
    }

    /// `parse` gets the trimmed value in its own case, and fails with a description of what the variable takes.
    pub fn parsed<T>(self, name: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Option<T> {
        let value = std::env::var_os(name)?;
        let text = value.to_string_lossy();
        let text = Some(trim(&text)).filter(|text| !text.is_empty())?;
        parse(text)
            .inspect_err(|takes| self.warn(format_args!("ignoring {name}={value:?}: it takes {takes}")))
            .ok()
    }

    pub fn warn(self, warning: impl Display) {
        // A closed stderr is no reason to fail.
        let _ = std::io::stderr().write_all(format!("{}: warning: {warning}\n", self.library).as_bytes());
    }

    fn read<T>(self, name: &str, parse: impl FnOnce(&str) -> Result<T, String>) -> Option<T> {
        self.parsed(name, |text| parse(&text.to_ascii_lowercase()))
    }
}

/// Quotes go too: batch systems and `.env` files often leave them in.
pub fn trim(value: &str) -> &str {
    value.trim_matches(|c: char| c.is_whitespace() || c == '"' || c == '\'')
}

fn parse_number(text: &str, range: &RangeInclusive<i64>) -> Result<i64, String> {
    text.strip_prefix("0x")
        .map_or_else(|| text.parse(), |digits| i64::from_str_radix(digits, 16))
        .ok()
        .filter(|number| range.contains(number))
        .ok_or_else(|| format!("a whole number from {} to {}", range.start(), range.end()))
}

fn parse_choice<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<T, String> {
    choices.iter().find(|(word, _)| *word == text).map(|&(_, value)| value).ok_or_else(|| {
        let words: Vec<_> = choices.iter().map(|&(word, _)| word).collect();
        format!("one of {}", words.join(", "))
    })
}

fn parse_list<T: Copy>(text: &str, choices: &[(&str, T)]) -> Result<Vec<T>, String> {
    text.split(|c: char| c == ',' || c == ';' || c.is_whitespace())
        .filter(|word| !word.is_empty())
        .map(|word| parse_choice(word, choices).map_err(|each| format!("a list of words, each {each}")))
        .collect()
}

#[cfg(test)]
mod tests {
    use super::*;

    const COLOURS: [(&str, u8); 2] = [("red", 1), ("green", 2)];

    fn tidy(value: &str) -> String {
        trim(value).to_ascii_lowercase()
    }

    #[test]
    fn case_spaces_and_quotes_do_not_matter() {
        assert_eq!(parse_choice(&tidy(" \"Green\"\r\n"), &COLOURS), Ok(2));
        assert_eq!(parse_list(&tidy("RED, green;red  green,"), &COLOURS), Ok(vec![1, 2, 1, 2]));
        assert_eq!(parse_number(&tidy(" 0X1f "), &(0..=64)), Ok(31));
    }

    #[test]
    fn a_refusal_says_what_is_taken() {
        assert_eq!(parse_choice("blue", &COLOURS), Err("one of red, green".into()));
        assert_eq!(parse_list("red blue", &COLOURS), Err("a list of words, each one of red, green".into()));
        for text in ["65", "-1", "4x", "1.5"] {
            assert_eq!(parse_number(text, &(0..=64)), Err("a whole number from 0 to 64".into()));
        }
    }
}
