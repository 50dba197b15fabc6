//! Splits PTX into directives, names, numbers, strings and single marks.

use crate::Error;

#[derive(Clone)]
pub struct Tokens<'a> {
    text: &'a [u8],
    rest: &'a [u8],
}

impl<'a> Tokens<'a> {
    pub fn new(text: &'a [u8]) -> Self {
        Self { text, rest: text }
    }

    pub fn peek(&self) -> Option<&'a [u8]> {
        self.clone().next()
    }

    /// Takes the next token if it is `token`.
    pub fn eat(&mut self, token: &[u8]) -> bool {
        self.peek() == Some(token) && self.next().is_some()
    }

    pub fn require(&mut self, expected: &'static str) -> Result<&'a [u8], Error> {
        self.next().ok_or_else(|| self.lacks(expected))
    }

    pub fn name(&mut self) -> Result<&'a [u8], Error> {
        self.next().filter(|token| is_in_name(token[0])).ok_or_else(|| self.lacks("a name"))
    }

    pub fn number(&mut self) -> Result<usize, Error> {
        self.next().and_then(integer).ok_or_else(|| self.lacks("a number"))
    }

    /// Goes past the bracket that closes the one just taken.
    pub fn skip_group(&mut self) -> Result<(), Error> {
        let mut depth = 1_usize;
        while depth > 0 {
            match self.require("a closing bracket")? {
                b"{" | b"(" => depth += 1,
                b"}" | b")" => depth -= 1,
                _ => {}
            }
        }
        Ok(())
    }

    pub fn lacks(&self, expected: &'static str) -> Error {
        let read = &self.text[..self.text.len() - self.rest.len()];
        Error::Ptx { line: 1 + read.iter().filter(|&&byte| byte == b'\n').count(), expected }
    }

    fn skip_past(&mut self, opening: usize, end: &[u8]) {
        let body = &self.rest[opening..];
        let found = body.windows(end.len()).position(|window| window == end);
        self.rest = &body[found.map_or(body.len(), |at| at + end.len())..];
    }
}

impl<'a> Iterator for Tokens<'a> {
    type Item = &'a [u8];

    fn next(&mut self) -> Option<&'a [u8]> {
        let length = loop {
            self.rest = self.rest.trim_ascii_start();
            let run = |goes_on: fn(u8) -> bool| {
                1 + self.rest[1..].iter().take_while(|&&byte| goes_on(byte)).count()
            };
            match self.rest {
                // The driver reads no further than a NUL either.
                [] | [0, ..] => return None,
                [b'/', b'/', ..] | [b'#', ..] => self.skip_past(1, b"\n"),
                [b'/', b'*', ..] => self.skip_past(2, b"*/"),
                [b'"', ..] => break (run(|byte| byte != b'"' && byte != b'\n') + 1).min(self.rest.len()),
                [b'0'..=b'9', ..] => break run(|byte| is_in_name(byte) || byte == b'.'),
                [first, ..] if *first == b'.' || is_in_name(*first) => break run(is_in_name),
                _ => break 1,
            }
        };
        let token;
        (token, self.rest) = self.rest.split_at(length);
        Some(token)
    }
}

pub fn is_in_name(byte: u8) -> bool {
    byte.is_ascii_alphanumeric() || matches!(byte, b'_' | b'$' | b'%')
}

pub fn integer(token: &[u8]) -> Option<usize> {
    let (digits, radix) = match token.strip_suffix(b"U").unwrap_or(token) {
        [b'0', b'x' | b'X', digits @ ..] => (digits, 16),
        [b'0', b'b' | b'B', digits @ ..] => (digits, 2),
        digits @ [b'0', ..] => (digits, 8),
        digits => (digits, 10),
    };
    usize::from_str_radix(str::from_utf8(digits).ok()?, radix).ok()
}
