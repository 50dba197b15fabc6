//! One module for each output, beside `c`, `rust`, `objects` and `prose`, which spell the model for them.

/// Appends a formatted line to a `String`.
macro_rules! put {
    ($out:expr) => {
        $out.push('\n')
    };
    ($out:expr, $($format:tt)*) => {{
        $out.push_str(&format!($($format)*));
        $out.push('\n');
    }};
}

mod c;
mod cpp;
mod describe;
mod entry_points;
mod exports;
mod fortran;
mod header;
mod objects;
mod prose;
mod python;
mod reference;
mod rust;
mod sys;

pub use c::answer as c_answer;
pub use cpp::cpp;
pub use describe::describe;
pub use entry_points::entry_points;
pub use exports::exports;
pub use fortran::fortran;
pub use header::header;
pub use python::python;
pub use reference::reference;
pub use sys::sys;

const NOTICE: &str = "Generated from api-spec/ by `cargo xtask generate`. Do not edit.";

fn join(parts: impl IntoIterator<Item = String>, separator: &str) -> String {
    parts.into_iter().collect::<Vec<_>>().join(separator)
}
