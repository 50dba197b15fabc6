use std::fmt::Debug;

use bytemuck::Pod;
use offload_api_tests::*;

#[apply(case)]
fn no_update_is_lost_in_any_type(on: &Fixture) -> Outcome {
    fn check<T: Pod + PartialEq + Debug>(on: &Fixture, name: &str, of: fn(i32) -> T) -> Outcome {
        const ITEMS: i32 = 400 * 64;
        let at = on.upload(&[0, 0, 0, 0, 0, 5, 0, 0].map(of))?;
        on.launch(on.load("atomics")?, &format!("arithmetic_{name}"))?
            .threads(400, 64)
            .pointer(at)
            .on(BLOCKING)?;
        on.assert_computed(
            at,
            &[3 * ITEMS, -2 * ITEMS, 101 - ITEMS, ITEMS - 101, ITEMS, 1, ITEMS + 4, 9].map(of),
        );
        Ok(())
    }
    check(on, "int32_t", |n| n)?;
    check(on, "int64_t", i64::from)?;
    check(on, "float", |n| n as f32)?;
    check(on, "double", f64::from)
}

#[apply(case)]
fn bits_are_set_cleared_and_flipped(on: &Fixture) -> Outcome {
    const FORTY: u64 = (1 << 40) - 1;
    let at = on.upload(&[0, u64::MAX, 1, 0])?;
    on.launch(on.load("atomics")?, "bits")?.threads(101, 40).pointer(at).on(BLOCKING)?;
    on.assert_computed(at, &[FORTY, !FORTY, FORTY - 1, 1 << 63]);
    Ok(())
}

#[apply(case)]
fn the_last_group_to_finish_sees_what_the_others_wrote(on: &Fixture) -> Outcome {
    let (counts, finished) = (on.upload(&[0u32; 201])?, on.upload(&[0u32])?);
    let count = on.launch(on.load("atomics")?, "count_in_two_steps")?;
    count.threads(200, 70).pointer(counts).pointer(finished).on(BLOCKING)?;
    on.assert_computed(counts, &[&[70u32; 200][..], &[200 * 70]].concat());
    Ok(())
}
