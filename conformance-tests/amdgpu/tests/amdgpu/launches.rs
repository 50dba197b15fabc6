use std::collections::BTreeMap;

use offload_amdgpu_tests::{Launch, Outcome, case, code_object, kernels, number};

fn launches(name: &str) -> Outcome {
    case("api/kernels.c", name).arg(kernels()).succeed()
}

/// Those that are not zero, without `hidden_`.
fn hidden(launch: &Launch) -> BTreeMap<&str, u64> {
    let values =
        launch.hidden.iter().map(|(name, bytes)| (name.trim_start_matches("hidden_"), number(bytes)));
    values.filter(|(_, value)| *value != 0).collect()
}

fn geometry(groups: [u64; 3], size: [u64; 3], dimensions: u64) -> BTreeMap<&'static str, u64> {
    let counts = ["block_count_x", "block_count_y", "block_count_z"].into_iter().zip(groups);
    let sizes = ["group_size_x", "group_size_y", "group_size_z"].into_iter().zip(size);
    counts.chain(sizes).chain([("grid_dims", dimensions)]).collect()
}

#[test]
fn explicit_and_hidden_arguments_are_where_the_metadata_of_both_code_objects_says() {
    for clang in [19, 22] {
        let run = case("api/kernels.c", "arguments").arg(code_object("kernels.c", clang, "gfx90a"));
        let outcome = run.with("SNAPSHOT", 1).succeed();
        let [first, second] = &outcome.log.launches[..] else { panic!("{outcome}") };
        assert_eq!((first.device, first.grid, first.block, first.shared), (1, [2, 3, 4], [5, 6, 7], 8));
        for launch in [first, second] {
            let arguments: Vec<_> = launch.arguments.iter().map(|bytes| number(bytes)).collect();
            assert_eq!(arguments, [1, 2f64.to_bits(), 0x403, launch.memory[0].address, 5]);
        }
        assert_eq!(hidden(first), geometry([2, 3, 4], [5, 6, 7], 3));
        assert_eq!(hidden(second), geometry([70000, 1, 1], [64, 1, 1], 1));
    }
}

#[test]
fn the_group_segment_is_the_kernels_and_the_launchs() {
    let sizes: Vec<_> =
        launches("group_segment").log.launches.iter().map(|it| it.group_segment_size).collect();
    assert_eq!(sizes, [2 << 10, 64 << 10]);
}

#[test]
fn only_a_dynamic_stack_follows_its_devices_limit() {
    let sizes: Vec<_> = launches("stacks").log.launches.iter().map(|it| it.private_segment_size).collect();
    let [fixed, usual, again, largest, ..] = sizes[..] else { panic!("{sizes:?}") };
    assert!((400..1000).contains(&fixed) && again == fixed, "{sizes:?}");
    assert_eq!((usual, largest), (16 << 10, 131056));
}

#[test]
fn work_groups_stay_within_the_kernels_and_the_devices_limits() {
    let outcome = launches("work_groups");
    outcome.says(&["128", "1024", "4294967296"]);
    assert_eq!(outcome.log.launches.len(), 3);
}
