//! What each kind of waste is called, and how to remove it, in the language that caused it.

use offload_ledger::{Style, Waste};

use super::totals::Finding;

impl Finding<'_> {
    pub fn heading(&self) -> &'static str {
        match self.waste {
            Waste::SentAfterFree | Waste::SentAgain | Waste::FetchedAgain => "sent again unchanged",
            Waste::ReturnedAfterFree | Waste::Returned | Waste::CameBack => "round trip",
            Waste::AllocatedAgain => "repeated allocation",
            Waste::Overwritten | Waste::Unread | Waste::Unused => "never used",
        }
    }

    /// An allocation has a name only once its result is in a variable.
    pub fn variable(&self) -> &str {
        if self.subject.name.is_empty() { &self.other.name } else { &self.subject.name }
    }

    pub fn cause(&self) -> String {
        let other = if self.other.place == self.subject.place { "this line" } else { &self.other.place };
        match self.waste {
            Waste::SentAfterFree | Waste::SentAgain => {
                format!("It copies in the same bytes that {other} had sent.")
            }
            Waste::FetchedAgain => format!("It copies out the same bytes that {other} had fetched."),
            Waste::ReturnedAfterFree | Waste::Returned => {
                format!("It copies in what {other} had copied out, and the host has not changed.")
            }
            Waste::CameBack => {
                format!("It copies out what {other} had copied in, and no kernel has changed.")
            }
            Waste::AllocatedAgain => format!("It allocates again what {other} had freed."),
            Waste::Overwritten => {
                format!("It copies in what {other} overwrites before any kernel can read it.")
            }
            Waste::Unread => "It copies in what no kernel goes on to read.".into(),
            Waste::Unused => "It allocates memory that no kernel and no copy uses.".into(),
        }
    }

    pub fn remedy(&self) -> String {
        let x =
            Some(self.variable()).filter(|name| !name.is_empty() && !name.starts_with('<')).unwrap_or("...");
        match self.subject.style {
            Style::OpenMpMap | Style::OpenMpUpdate => self.for_directives(x, &OPENMP),
            Style::OpenAccMap | Style::OpenAccUpdate => self.for_directives(x, &OPENACC),
            Style::Api => self.for_calls("olMemAlloc", "olMemcpy"),
            Style::OpenMpRoutine => self.for_calls("omp_target_alloc", "omp_target_memcpy"),
            Style::OpenAccRoutine => self.for_calls("acc_malloc, acc_create or acc_copyin", "copy"),
        }
    }

    fn for_directives(&self, x: &str, language: &Language) -> String {
        let Language { data, update_device, update_host, to, to_and_from, allocate } = language;
        let is_update = matches!(self.subject.style, Style::OpenMpUpdate | Style::OpenAccUpdate);
        let around = |clause| format!("put `{data} {clause}{x})` around the loop");
        let stay = around(if self.has_results { to_and_from } else { to });
        match self.waste {
            Waste::SentAfterFree => stay,
            Waste::ReturnedAfterFree => {
                format!("{}, with `{update_host}{x})` where the host reads it", around(to_and_from))
            }
            Waste::AllocatedAgain if self.could_stay => stay,
            Waste::AllocatedAgain => {
                format!("{}, with an `update` for each copy that is needed", around(allocate))
            }
            Waste::SentAgain | Waste::Returned if is_update => {
                format!("remove `{update_device}{x})`, or run it only after the host has changed the data")
            }
            Waste::FetchedAgain | Waste::CameBack if is_update => {
                format!("remove `{update_host}{x})`, or run it only after a kernel has changed the data")
            }
            Waste::Overwritten | Waste::Unread if is_update => format!("remove `{update_device}{x})`"),
            Waste::SentAgain | Waste::Returned => format!("use `{to}{x})`, with no `always`"),
            Waste::FetchedAgain | Waste::CameBack => format!("use `{to}{x})`, which copies nothing out"),
            Waste::Overwritten => format!("use `{allocate}{x})`, which copies nothing in"),
            Waste::Unread => format!("remove `{to}{x})`"),
            Waste::Unused => format!("remove `{allocate}{x})`"),
        }
    }

    fn for_calls(&self, allocate: &str, copy: &str) -> String {
        match self.waste {
            Waste::SentAfterFree | Waste::ReturnedAfterFree => {
                format!("keep the device's memory instead of freeing it, and make this {copy} once")
            }
            Waste::SentAgain | Waste::Returned => {
                format!("make this {copy} only after the host has changed the data")
            }
            Waste::FetchedAgain | Waste::CameBack => {
                format!("make this {copy} only after a kernel has changed the data")
            }
            Waste::AllocatedAgain => format!("call {allocate} once, before the loop, and reuse the memory"),
            Waste::Overwritten | Waste::Unread => format!("remove this {copy}"),
            Waste::Unused => format!("remove this {allocate}"),
        }
    }
}

/// A directive, and the clauses up to their list.
struct Language {
    data: &'static str,
    update_device: &'static str,
    update_host: &'static str,
    to: &'static str,
    to_and_from: &'static str,
    allocate: &'static str,
}

const OPENMP: Language = Language {
    data: "omp target data",
    update_device: "omp target update to(",
    update_host: "omp target update from(",
    to: "map(to: ",
    to_and_from: "map(tofrom: ",
    allocate: "map(alloc: ",
};

const OPENACC: Language = Language {
    data: "acc data",
    update_device: "acc update device(",
    update_host: "acc update self(",
    to: "copyin(",
    to_and_from: "copy(",
    allocate: "create(",
};
