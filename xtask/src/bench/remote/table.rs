//! The medians of each transport's samples, and their ratios.

use std::fmt;

use crate::bench::comparison::Timing;

/// What `benchmarks/remote/timing.h` copies.
const COPIED_BYTES: f64 = (64 << 20) as f64;

pub type Samples = Vec<Timing>;

#[derive(Default)]
pub struct Table {
    rows: Vec<Row>,
}

struct Row {
    transport: &'static str,
    name: String,
    /// Some operations have no bare counterpart.
    bare: Option<f64>,
    ours: f64,
}

impl Table {
    pub fn add(&mut self, transport: &'static str, [bare, ours]: [Samples; 2]) {
        for Timing { name, .. } in &ours {
            if !self.rows.iter().any(|row| row.transport == transport && row.name == *name) {
                let ours = median(&ours, name).expect("it has this sample at least");
                self.rows.push(Row { transport, name: name.clone(), bare: median(&bare, name), ours });
            }
        }
    }
}

fn median(samples: &[Timing], name: &str) -> Option<f64> {
    let of_row = samples.iter().filter(|sample| sample.name == name);
    let mut times: Vec<_> = of_row.map(|sample| sample.nanoseconds).collect();
    times.sort_by(f64::total_cmp);
    times.get(times.len() / 2).copied()
}

impl Row {
    fn is_copy(&self) -> bool {
        self.name.starts_with("copy_")
    }

    fn figure(&self, nanoseconds: f64) -> String {
        match nanoseconds {
            _ if self.is_copy() => format!("{:.2} GB/s", COPIED_BYTES / nanoseconds),
            ..1e6 => format!("{:.2} µs", nanoseconds / 1e3),
            _ => format!("{:.1} ms", nanoseconds / 1e6),
        }
    }

    fn ratio(&self, bare: f64) -> String {
        if self.is_copy() {
            format!("{:.0}% of the rate", 100.0 * bare / self.ours)
        } else {
            format!("{:.2} times as long", self.ours / bare)
        }
    }
}

impl fmt::Display for Table {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        writeln!(f, "{:23}{:>12}{:>12}", "", "bare", "ours")?;
        for row in &self.rows {
            let (bare, ratio) = row.bare.map(|bare| (row.figure(bare), row.ratio(bare))).unwrap_or_default();
            let line =
                format!("{:7}{:16}{bare:>12}{:>12}   {ratio}", row.transport, row.name, row.figure(row.ours));
            writeln!(f, "{}", line.trim_end())?;
        }
        Ok(())
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn times_and_rates_come_from_each_sides_median() {
        let samples = |rows: &[&str]| rows.iter().map(|row| Timing::parse(row).unwrap()).collect();
        let bare = samples(&["ping 9000", "copy_to 67108864", "ping 1000", "ping 2000"]);
        let ours = samples(&["ping 3000", "copy_to 134217728", "alone 2000000"]);
        let mut table = Table::default();
        table.add("ssh", [bare, ours]);

        let text = table.to_string();
        let rows: Vec<_> =
            text.lines().skip(1).map(|row| Vec::from_iter(row.split_whitespace()).join(" ")).collect();
        let expected = [
            "ssh ping 2.00 µs 3.00 µs 1.50 times as long",
            "ssh copy_to 1.00 GB/s 0.50 GB/s 50% of the rate",
            "ssh alone 2.0 ms",
        ];
        assert_eq!(rows, expected);
    }
}
