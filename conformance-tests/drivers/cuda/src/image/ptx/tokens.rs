//! PTX text as words and punctuation.

use crate::image::{Rejection, Result};
use crate::status::INVALID_PTX;

pub struct Tokens<'a> {
    source: &'a str,
    /// Starts at a token, or is empty.
    rest: &'a str,
}

fn is_word(character: char) -> bool {
    character.is_ascii_alphanumeric() || "_$%.".contains(character)
}

impl<'a> Tokens<'a> {
    pub fn new(source: &'a str) -> Self {
        let mut tokens = Self { source, rest: source };
        tokens.advance(0);
        tokens
    }

    /// The next token, which is empty at the end.
    pub fn peek(&self) -> &'a str {
        let length = match self.rest.chars().next() {
            None => Some(0),
            Some('"') => self.rest[1..].find('"').map(|end| end + 2),
            Some(first) if is_word(first) => self.rest.find(|character| !is_word(character)),
            Some(first) => Some(first.len_utf8()),
        };
        &self.rest[..length.unwrap_or(self.rest.len())]
    }

    pub fn next(&mut self) -> Result<&'a str> {
        let token = self.peek();
        if token.is_empty() {
            return Err(self.unexpected());
        }
        self.advance(token.len());
        Ok(token)
    }

    pub fn eat(&mut self, token: &str) -> bool {
        self.peek() == token && self.next().is_ok()
    }

    pub fn expect(&mut self, token: &str) -> Result<()> {
        if self.eat(token) { Ok(()) } else { Err(self.unexpected()) }
    }

    pub fn name(&mut self) -> Result<&'a str> {
        let is_name =
            self.peek().starts_with(|first: char| is_word(first) && first != '.' && !first.is_ascii_digit());
        if is_name { self.next() } else { Err(self.unexpected()) }
    }

    pub fn number(&mut self) -> Result<u64> {
        let token = self.peek().trim_end_matches('U');
        let number = match token.split_at_checked(2) {
            // Floating-point numbers are given by their bits.
            Some(("0x" | "0X" | "0f" | "0F" | "0d" | "0D", digits)) => u64::from_str_radix(digits, 16),
            Some(("0b" | "0B", digits)) => u64::from_str_radix(digits, 2),
            _ => u64::from_str_radix(token, if token.starts_with('0') { 8 } else { 10 }),
        };
        let number = number.map_err(|_| self.unexpected())?;
        self.next().map(|_| number)
    }

    pub fn skip_past(&mut self, token: &str) -> Result<()> {
        while self.next()? != token {}
        Ok(())
    }

    pub fn skip_line(&mut self) {
        self.advance(self.rest.find('\n').unwrap_or(self.rest.len()));
    }

    pub fn unexpected(&self) -> Rejection {
        self.error(&format!("Parsing error near '{}': syntax error", self.peek()))
    }

    pub fn error(&self, message: &str) -> Rejection {
        let line = self.source[..self.source.len() - self.rest.len()].matches('\n').count() + 1;
        Rejection {
            code: INVALID_PTX,
            log: format!("ptxas application ptx input, line {line}; error   : {message}"),
        }
    }

    fn advance(&mut self, length: usize) {
        self.rest = &self.rest[length..];
        loop {
            self.rest = self.rest.trim_start();
            let end = match self.rest.get(..2) {
                Some("//") => "\n",
                Some("/*") => "*/",
                _ => return,
            };
            self.rest = self.rest[2..].split_once(end).map_or("", |(_, rest)| rest);
        }
    }
}
