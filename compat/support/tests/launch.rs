//! The invariants of a launch's geometry and state, over devices, kernels and requests at and around every limit.

use offload::LaunchLimits;
use offload_capi as _;
use offload_support::launch::{
    Fallback, Kernel, KernelEnvironment, Layout, Mode, Refusal, Request, State, Tuning, call_table,
};
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

const H100: LaunchLimits = LaunchLimits {
    warp_size: 32,
    default_group_size: 128,
    max_group_size: 1024,
    default_groups: 3200,
    max_groups: i32::MAX as u32,
    max_threads: 0,
    shared_memory: 227 << 10,
};

fn kernel(mode: Mode) -> Kernel {
    Kernel {
        environment: KernelEnvironment { mode, ..Default::default() },
        max_group_size: 1024,
        static_group_memory: 1024,
    }
}

fn first_axis(kernel: Kernel, tuning: Tuning, request: Request) -> (u32, u32) {
    let (teams, threads) = kernel.geometry(&H100, &tuning, &request).unwrap();
    (teams[0], threads[0])
}

fn for_loop(mode: Mode, trip_count: u64) -> (u32, u32) {
    first_axis(kernel(mode), Tuning::default(), Request { trip_count, ..Request::default() })
}

#[test]
fn each_mode_spreads_a_loop_in_its_own_way() {
    assert_eq!(for_loop(Mode::Spmd, 100), (4, 32));
    assert_eq!(for_loop(Mode::Spmd, 150_000), (2344, 64));
    assert_eq!(for_loop(Mode::Spmd, 1 << 40), (3200, 128));
    assert_eq!(for_loop(Mode::Generic, 100), (100, 128));
    assert_eq!(for_loop(Mode::GenericSpmd, 1 << 32), (3200, 128));
    assert_eq!(for_loop(Mode::NoLoop, 1_000_000), (7813, 128));
    assert_eq!(for_loop(Mode::NoLoop, 0), (1, 128));
}

#[test]
fn a_generic_kernel_gets_a_warp_beyond_its_limit() {
    let request = Request { threads: [64, 0, 0], ..Request::default() };
    assert_eq!(first_axis(kernel(Mode::Generic), Tuning::default(), request).1, 96);
    assert_eq!(first_axis(kernel(Mode::Spmd), Tuning::default(), request).1, 64);
}

#[test]
fn a_team_count_beyond_32_bits_does_not_wrap() {
    let tuning = Tuning { reuses_teams: false, ..Tuning::default() };
    let request = Request { trip_count: 1 << 32, ..Request::default() };
    assert_eq!(first_axis(kernel(Mode::Generic), tuning, request).0, H100.max_groups);
}

#[test]
fn a_kernel_with_no_environment_is_bare_and_open_counts_are_chosen_as_for_spmd() {
    let plain = Kernel { environment: KernelEnvironment::default(), ..kernel(Mode::Spmd) };
    let request = Request { teams: [5, 6, 0], threads: [7, 0, 8], ..Request::default() };
    let few = Tuning { max_teams: 1, max_threads: 1, ..Tuning::default() };
    assert_eq!(plain.geometry(&H100, &few, &request), Ok(([5, 6, 1], [7, 1, 8])));
    assert_eq!(for_loop(Mode::Bare, 150_000), for_loop(Mode::Spmd, 150_000));
}

#[test]
fn the_size_of_a_kernel_environment_tells_its_layout() {
    let fields: [i32; 12] = [0x03_00_00, 1, 256, -1, -1, 24, 1024, 0, 7, 7, 7, 7];
    let bytes: Vec<u8> = fields.into_iter().flat_map(i32::to_le_bytes).collect();
    let expected = KernelEnvironment {
        mode: Mode::GenericSpmd,
        min_threads: 1,
        max_threads: 256,
        reduction_size: 24,
        reduction_slots: Some(1024),
    };
    assert_eq!(KernelEnvironment::decode(48, &bytes), Ok(expected));
    assert_eq!(
        KernelEnvironment::decode(40, &bytes),
        Ok(KernelEnvironment { reduction_slots: None, ..expected })
    );
    assert_eq!(KernelEnvironment::decode(56, &bytes), Err(Refusal::UnknownEnvironment(56)));
    assert_eq!(KernelEnvironment::decode(40, &[9; 40]), Err(Refusal::UnknownMode(9)));
}

fn words(bytes: &[u8]) -> Vec<usize> {
    bytes.as_chunks().0.iter().copied().map(usize::from_le_bytes).collect()
}

#[test]
fn too_much_group_memory_takes_each_fallback() {
    const START: usize = 0x1000;
    const ASKED: usize = 1 << 20;
    let state = |fallback, layout| {
        let request = Request { group_memory: ASKED as u32, fallback, ..Request::default() };
        State::new(&H100, &kernel(Mode::Spmd), &request, [2, 3, 1], layout)
    };
    let refusal = Err(Refusal::GroupMemory { asked: ASKED as u32, left: 226 << 10 });
    assert_eq!(state(Fallback::Abort, Layout::WithGroupMemory), refusal);
    assert_eq!(state(Fallback::DeviceMemory, Layout::ReductionOnly), refusal);

    let null = state(Fallback::Null, Layout::WithGroupMemory).unwrap();
    assert_eq!((null.shared_memory, words(&null.environment(START))), (0, vec![0, 0, 0, 1]));
    let spilled = state(Fallback::DeviceMemory, Layout::WithGroupMemory).unwrap();
    assert_eq!((spilled.shared_memory, spilled.size), (0, 256 + 6 * ASKED));
    assert_eq!(words(&spilled.environment(START)), [0, START + 256, ASKED << 32, 2]);
}

#[test]
fn the_call_table_is_sorted_and_has_a_row_for_each_word_of_a_virtual_table() {
    assert_eq!(call_table([(80..81, 9), (16..32, 500)]), [[16, 500], [24, 508], [80, 9]]);
}

fn count() -> impl Strategy<Value = u32> {
    prop_oneof![Just(0), Just(u32::MAX), 1..40_u32, 1..5000_u32, any::<u32>()]
}

fn positive() -> impl Strategy<Value = u32> {
    count().prop_map(|count| count.max(1))
}

prop_compose! {
    fn devices()(
        warp_size in select(&[32_u32, 64]), default_group_size in 1..=1024_u32, max_group_size in 1..=2048_u32,
        default_groups in positive(), max_groups in positive(), max_threads in select(&[0, 4096, 0xffff_ffff_u64]),
        shared_memory in 0..300_000_u64,
    ) -> LaunchLimits {
        LaunchLimits { warp_size, default_group_size, max_group_size, default_groups, max_groups, max_threads, shared_memory }
    }
}

prop_compose! {
    fn kernels()(
        mode in select(&[Mode::Bare, Mode::Generic, Mode::Spmd, Mode::GenericSpmd, Mode::NoLoop]),
        min_threads in count(), max_threads in count(), reduction_size in count(), reduction_slots in proptest::option::of(count()),
        max_group_size in 1..=1024_u32, static_group_memory in 0..50_000_u32,
    ) -> Kernel {
        let environment = KernelEnvironment { mode, min_threads, max_threads, reduction_size, reduction_slots };
        Kernel { environment, max_group_size, static_group_memory }
    }
}

prop_compose! {
    fn tunings()(max_teams in positive(), max_threads in positive(), min_threads in count(), reuses_teams: bool) -> Tuning {
        Tuning { max_teams, max_threads, min_threads, reuses_teams }
    }
}

prop_compose! {
    fn requests()(
        teams in prop_oneof![Just(0), count()], threads in prop_oneof![Just(0), count()], strict_teams: bool, strict_threads: bool,
        trip_count in prop_oneof![count().prop_map(u64::from), 0..1_000_000_u64, any::<u64>(), Just(u64::MAX)],
        group_memory in count(), fallback in select(&[Fallback::Abort, Fallback::Null, Fallback::DeviceMemory]),
    ) -> Request {
        Request { teams: [teams, 0, 0], threads: [threads, 0, 0], strict_teams, strict_threads, trip_count, group_memory, fallback }
    }
}

// Arithmetic that overflows panics in a test build, so each of these also shows that none does.
proptest! {
    #![proptest_config(ProptestConfig { cases: 6000, rng_seed: RngSeed::Fixed(2024), failure_persistence: None, ..ProptestConfig::default() })]

    #[test]
    fn limits_are_kept_and_the_loop_is_covered(device in devices(), kernel in kernels(), tuning in tunings(), request in requests()) {
        let KernelEnvironment { mode, max_threads, .. } = kernel.environment;
        let (asked_teams, asked_threads, trips) = (request.teams[0], request.threads[0], request.trip_count);
        let ([teams, ..], [threads, ..]) = match kernel.geometry(&device, &tuning, &request) {
            Ok(geometry) => geometry,
            Err(Refusal::LoopTooLong { groups, threads, .. }) => {
                prop_assert!(mode == Mode::NoLoop && u64::from(groups) * u64::from(threads) < trips.max(1));
                return Ok(());
            }
            Err(other) => panic!("{other}"),
        };
        prop_assert!(teams > 0 && threads > 0);

        if asked_threads > 0 && (request.strict_threads || mode == Mode::Bare) {
            prop_assert_eq!(threads, asked_threads);
        } else {
            prop_assert!(threads <= device.max_group_size.min(kernel.max_group_size).min(tuning.max_threads));
            prop_assert!(max_threads == 0 || threads <= max_threads);
            let serial = if mode == Mode::Generic { device.warp_size } else { 0 };
            prop_assert!(asked_threads == 0 || threads.saturating_sub(serial) <= asked_threads);
        }

        let all = u64::from(teams) * u64::from(threads);
        if asked_teams > 0 && (request.strict_teams || mode == Mode::Bare) {
            prop_assert_eq!(teams, asked_teams);
            return Ok(());
        }
        prop_assert!(teams <= device.max_groups && (device.max_threads == 0 || teams == 1 || all <= device.max_threads));
        if asked_teams > 0 {
            prop_assert!(teams <= asked_teams.min(tuning.max_teams));
        } else if mode == Mode::NoLoop {
            prop_assert!(all >= trips && all - u64::from(threads) < trips.max(1));
        } else {
            prop_assert!(teams <= tuning.max_teams && (!tuning.reuses_teams || teams <= device.default_groups));
            // Each team has work, and only a limit leaves one more than a turn.
            let each = if matches!(mode, Mode::Generic | Mode::GenericSpmd) { 1 } else { u64::from(threads) };
            let is_limited = [device.max_groups, tuning.max_teams].contains(&teams)
                || tuning.reuses_teams && teams == device.default_groups
                || device.max_threads > 0 && all + u64::from(threads) > device.max_threads;
            prop_assert!(trips == 0 || u64::from(teams - 1) * each < trips);
            prop_assert!(u64::from(teams) * each >= trips || is_limited);
        }
    }

    #[test]
    fn the_parts_of_the_state_lie_apart_within_it(
        device in devices(), kernel in kernels(), request in requests(), teams in [positive(), positive(), positive()],
        layout in select(&[Layout::ReductionOnly, Layout::WithGroupMemory]),
    ) {
        let Ok(state) = State::new(&device, &kernel, &request, teams, layout) else { return Ok(()) };
        let on_chip = u64::from(state.shared_memory);
        prop_assert!(on_chip == 0 || on_chip + u64::from(kernel.static_group_memory) <= device.shared_memory);

        let KernelEnvironment { reduction_size, reduction_slots, .. } = kernel.environment;
        let team_count: u128 = teams.map(u128::from).iter().product();
        let reduction_bytes = reduction_slots.map_or(team_count, u128::from) * u128::from(reduction_size);
        if state.size == 0 {
            prop_assert!(reduction_bytes == 0 && state.shared_memory == request.group_memory);
            return Ok(());
        }
        let environment = state.environment(0);
        let (reduction, spill, told) = match (layout, words(&environment).as_slice()) {
            (Layout::ReductionOnly, &[0, reduction]) => (reduction, 0, state.shared_memory as usize),
            (Layout::WithGroupMemory, &[reduction, spill, counts, _]) if counts as u32 == 0 => (reduction, spill, counts >> 32),
            other => panic!("{other:?}"),
        };
        prop_assert!(told == request.group_memory as usize || told == 0 && request.fallback == Fallback::Null);
        let mut end = environment.len() as u128;
        for (start, bytes) in [(reduction, reduction_bytes), (spill, team_count * (told as u128 - u128::from(on_chip)))] {
            prop_assert_eq!(start == 0, bytes == 0);
            if bytes > 0 {
                prop_assert!(start as u128 >= end && start % State::ALIGNMENT == 0);
                end = start as u128 + bytes;
            }
        }
        prop_assert!(end <= state.size as u128);
    }
}
