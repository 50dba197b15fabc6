//! Output that several commands share.

use std::{array, fmt};

use anyhow::Result;
use serde::Serialize;

/// Escapes whatever a terminal would act on, or would not show.
pub fn harmless(text: &str) -> String {
    let shown = |letter: char| match letter {
        ' '..='~' => letter.to_string(),
        _ => letter.escape_debug().to_string(),
    };
    text.chars().map(shown).collect()
}

/// Printable ASCII throughout, so that it too is safe on a terminal.
pub fn json(value: &impl Serialize) -> Result<String> {
    let mut out = String::new();
    for unit in serde_json::to_string_pretty(value)?.encode_utf16() {
        match unit {
            ..0x7f => out.push(char::from(unit as u8)),
            _ => out += &format!("\\u{unit:04x}"),
        }
    }
    Ok(out + "\n")
}

/// The name of one of the C API's enumerators, in lower case and without its `prefix`.
pub fn enumerator(name: Option<&str>, prefix: &str) -> String {
    name.unwrap_or("unknown").trim_start_matches(prefix).to_lowercase()
}

pub fn write_table<const N: usize>(
    f: &mut fmt::Formatter<'_>,
    indent: &str,
    rows: &[[String; N]],
) -> fmt::Result {
    let length = |cell: &String| cell.chars().count();
    let widths: [usize; N] =
        array::from_fn(|column| rows.iter().map(|row| length(&row[column])).max().unwrap_or(0));
    for row in rows {
        let padded = |(cell, width): (&String, usize)| cell.clone() + &" ".repeat(width - length(cell) + 2);
        writeln!(
            f,
            "{indent}{}",
            row[..N - 1].iter().zip(widths).map(padded).collect::<String>() + &row[N - 1]
        )?;
    }
    Ok(())
}
