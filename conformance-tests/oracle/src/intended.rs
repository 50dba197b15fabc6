//! The differences from LLVM that are meant. Each must occur, so none outlives its cause.

use crate::compare::Difference;

pub struct Intended {
    pub name: &'static str,
    pub reason: &'static str,
    /// Takes the case's name too.
    pub covers: fn(&str, &Difference) -> bool,
}

pub const INTENDED: &[Intended] = &[
    Intended {
        name: "a_count_of_teams_does_not_wrap",
        reason: "for 2^32 teams or more LLVM keeps the low 32 bits of the count, so 2^32 + 5 iterations get 5 \
                 teams; we take the most that a grid holds",
        covers: |case, it| {
            case.ends_with("::more_teams_than_a_grid_holds")
                && it.fact == "grid"
                && it.ours == "[2147483647, 1, 1]"
        },
    },
    Intended {
        name: "the_newest_image_is_destroyed_first",
        reason: "at exit we run each image's destructors when its library unregisters, which is the order of the \
                 host's objects; LLVM 19 goes through the images from the oldest",
        covers: |case, it| {
            case.ends_with("::by_priority_in_a_library") && it.fact == "follows" && it.kernel.contains("fini")
        },
    },
    Intended {
        name: "cuda_source_gets_three_dimensions",
        reason: "LLVM 22 launches `<<<...>>>` with only the first dimension of its grid and its block",
        covers: |case, it| {
            case.ends_with("::three_dimensions_and_shared_memory")
                && matches!((&*it.fact, &*it.ours), ("grid", "[2, 3, 5]") | ("block", "[7, 4, 6]"))
        },
    },
    Intended {
        name: "cuda_source_gets_its_shared_memory",
        reason: "LLVM 22 drops the third operand of `<<<...>>>`",
        covers: |case, it| {
            case.ends_with("::three_dimensions_and_shared_memory")
                && it.fact == "shared memory"
                && it.ours == "1024"
        },
    },
];

pub fn is_intended(case: &str, difference: &Difference) -> bool {
    INTENDED.iter().any(|intended| (intended.covers)(case, difference))
}
