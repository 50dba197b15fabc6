use offload_api_tests::*;

#[apply(case)]
fn a_wrong_count_or_size_is_refused_with_the_kernels_name(on: &Fixture) -> Outcome {
    let (program, out) = (on.load("basic")?, on.upload(&[0u32])?);
    let store = || on.launch(program, "store");
    for (launch, name) in [
        (store()?, "store"),
        (store()?.pointer(out), "store"),
        (store()?.pointer(out).value(7u32).value(7u32), "store"),
        (store()?.pointer(out).value(7u16), "store"),
        (store()?.pointer(out).value(7u64), "store"),
        (store()?.value(7u32).pointer(out), "store"),
        (on.launch(program, "count")?.value(7u32), "count"),
    ] {
        for queue in [on.queue, BLOCKING] {
            launch.on(queue).refused(OL_ERRC_INVALID_ARGUMENT).mentions(&[name]);
        }
    }
    on.queue.sync()?;
    assert_eq!(out.read::<u32>()?, [0]);
    Ok(())
}

#[apply(case)]
fn a_word_may_stand_for_a_narrower_parameter_but_not_for_a_missing_one(on: &Fixture) -> Outcome {
    let out = on.alloc(24)?;
    let narrow = on.launch(on.load("arguments")?, "mixed")?.value(200u64).pointer(out).value(60_000u64);
    let words = narrow.property(OL_KERNEL_LAUNCH_PROP_TYPE_WORD_ARGUMENTS, true);
    words.on(BLOCKING).refused(OL_ERRC_INVALID_ARGUMENT);
    words.value(4e9f64).on(BLOCKING)?;
    on.assert_computed(out, &[200u64, 60_000, 4_000_000_000]);
    Ok(())
}
