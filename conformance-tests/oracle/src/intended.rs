//! The differences from LLVM that are meant. Each must occur wherever it is listed, so none outlives its cause.

use crate::compare::Difference;

pub struct Intended {
    pub name: &'static str,
    pub reason: &'static str,
    /// Takes the case's name too.
    pub covers: fn(&str, &Difference) -> bool,
}

pub const TEAMS_DO_NOT_WRAP: Intended = Intended {
    name: "a_count_of_teams_does_not_wrap",
    reason: "for 2^32 teams or more LLVM keeps the low 32 bits of the count, so 2^32 + 5 iterations get 5 \
             teams; we take the most that a grid holds",
    covers: |case, it| {
        case.ends_with("::more_teams_than_a_grid_holds")
            && it.fact == "grid"
            && it.ours == "[2147483647, 1, 1]"
    },
};

pub const NEWEST_IMAGE_FIRST: Intended = Intended {
    name: "the_newest_image_is_destroyed_first",
    reason: "at exit we run each image's destructors when its library unregisters, which is the order of the \
             host's objects; LLVM 19 goes through the images from the oldest",
    covers: |case, it| {
        case.ends_with("::by_priority_in_a_library") && it.fact == "follows" && it.kernel.contains("fini")
    },
};

pub const THREE_DIMENSIONS: Intended = Intended {
    name: "cuda_source_gets_three_dimensions",
    reason: "LLVM 22 launches `<<<...>>>` with only the first dimension of its grid and its block",
    covers: |case, it| {
        case.ends_with("::three_dimensions_and_shared_memory")
            && matches!(
                (&*it.fact, &*it.ours),
                ("grid", "[2, 3, 5]")
                    | ("block", "[7, 4, 6]")
                    | ("work-items", "[14, 12, 30]")
                    | ("dimensions", "3")
            )
    },
};

pub const SHARED_MEMORY_OPERAND: Intended = Intended {
    name: "cuda_source_gets_its_shared_memory",
    reason: "LLVM 22 drops the third operand of `<<<...>>>`",
    covers: |case, it| {
        case.ends_with("::three_dimensions_and_shared_memory")
            && matches!(&*it.fact, "shared memory" | "group segment")
            && it.ours == "1024"
    },
};

pub const TEAMS_FILL_A_PACKET: Intended = Intended {
    name: "a_grid_holds_as_many_teams_as_its_packet",
    reason: "a packet counts work-items in 32 bits; LLVM 19 allows as many teams as would fit if each had 1024 \
             threads, after wrapping their count, and we as many as fit at their real size",
    covers: |case, it| {
        // Teams of 256 threads: one for each iteration or for each 256, or else all that fit.
        const TEAMS: [u32; 3] = [5_000_000, (1 << 23) + 1, u32::MAX / 256];
        let describe = |teams: u32| match &*it.fact {
            "grid" => Some(format!("[{teams}, 1, 1]")),
            "work-items" => Some(format!("[{}, 1, 1]", teams * 256)),
            "hidden_block_count_x" => Some(hex::encode(teams.to_le_bytes())),
            _ => None,
        };
        (case.ends_with("::no_reuse_of_teams") || case.ends_with("::more_teams_than_a_grid_holds"))
            && TEAMS.into_iter().filter_map(describe).any(|value| value == it.ours)
    },
};

pub const ONLY_LISTED_ARGUMENTS: Intended = Intended {
    name: "only_listed_hidden_arguments_are_written",
    reason: "LLVM 19 writes the size of dynamic shared memory even where the kernel's metadata does not list it, \
             and so the kernel does not read it",
    covers: |case, it| {
        case.contains("::shared_memory_by_")
            && it.fact == "kernarg bytes of no argument"
            && it.ours == "zeros"
    },
};

pub const EACH_IMAGE_KEEPS_A_HEAP: Intended = Intended {
    name: "a_second_image_leaves_the_first_its_heap",
    reason: "when a second image loads, LLVM 19 frees the memory pool that the first still points to",
    covers: |case, it| {
        case.ends_with("::by_priority_in_a_library")
            && it.fact == "heap"
            && it.llvm.starts_with("536870912 bytes at ")
            && it.ours == "536870912 bytes of device memory"
    },
};

pub const FUNCTION_ADDRESSES_STAY: Intended = Intended {
    name: "zero_copy_leaves_function_addresses_alone",
    reason: "under zero copy LLVM 19 fills every entry from its host address, so the variable that holds an \
             indirect function's address gets the host function's first instructions",
    covers: |_, it| {
        let function = it.ours.strip_prefix('&');
        it.fact.starts_with("global __omp_offloading_") && function.is_some_and(|name| it.fact.contains(name))
    },
};

pub const GLOBALS_START_AS_DECLARED: Intended = Intended {
    name: "zero_copy_leaves_initial_values_alone",
    reason: "for the same reason, on LLVM 19 a global starts with what the host's holds when the device is first \
             used; we keep its initialiser, as both runtimes do without zero copy",
    covers: |case, it| {
        case.ends_with("::globals_on_each_device")
            && (&*it.fact, it.device, it.occurrence, &*it.ours) == ("global counter", 1, 0, "0x5")
    },
};

pub const WHOLE_DYNAMIC_SIZE: Intended = Intended {
    name: "a_kernel_is_told_all_of_its_shared_memory",
    reason: "where LIBOMPTARGET_SHARED_MEMORY_SIZE enlarges the group segment, LLVM 19 still gives the clause's \
             size in the hidden argument",
    covers: |case, it| {
        case.ends_with("::shared_memory_by_variable")
            && it.fact == "hidden_dynamic_lds_size"
            && it.ours == hex::encode(512u32.to_le_bytes())
    },
};
