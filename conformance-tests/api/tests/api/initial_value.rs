//! Building a program with chosen values in its variables.

use std::ptr;

use offload_api_tests::*;

const PRIMES: [u32; 4] = [11, 13, 17, 19];

pub fn assert_values_are_set(on: &Fixture, basic: &[u8]) -> Outcome {
    let values = [InitialValue::new("primes", PRIMES), InitialValue::new("counter", 41u32).optional()];
    let (program, out) = (on.build(&[basic], &values)?, on.alloc(16)?);
    assert_eq!(program.variable("primes")?.read::<[u32; 4]>()?, PRIMES);
    assert_eq!(program.variable("counter")?.read::<u32>()?, 41);
    on.launch(program, "read_primes")?.pointer(out).on(BLOCKING)?;
    on.assert_computed(out, &PRIMES);
    assert_eq!(on.build(&[basic], &[])?.variable("primes")?.read::<[u32; 4]>()?, [2, 3, 5, 7]);
    Ok(())
}

#[apply(case)]
fn a_value_is_set_for_one_program_whether_or_not_the_image_has_bytes_for_it(on: &Fixture) -> Outcome {
    assert_values_are_set(on, on.image("basic"))
}

#[apply(case)]
fn a_value_goes_into_the_librarys_copy_of_the_image(on: &Fixture) -> Outcome {
    let program =
        on.build(&[on.image_as("basic", Format::Native)], &[InitialValue::new("primes", PRIMES)])?;
    let address = program.variable("primes")?.info(OL_SYMBOL_INFO_GLOBAL_VARIABLE_HOST_ADDRESS)?;
    assert_eq!(Memory { address, size: 16, device: Device::NULL }.read::<u32>()?, PRIMES);
    Ok(())
}

#[apply(case)]
fn constructors_see_the_values(on: &Fixture) -> Outcome {
    let values = [InitialValue::new("initialised", 5u32), InitialValue::new("zeroed", 6u32)];
    let seen = on.build(&[on.image("settings")], &values)?.global(on.device, "seen_by_constructor")?;
    // The system's loader runs a CPU image's constructors before anything can be copied into it.
    let expected: &[u32] = if on.is_cpu() { &[5] } else { &[5, 6] };
    on.assert_computed(seen.range(0, size_of_val(expected)), expected);
    Ok(())
}

#[apply(case)]
fn a_name_may_be_missing_only_if_optional_and_a_size_is_never_wrong(on: &Fixture) -> Outcome {
    let build = |value| on.build(&[on.image("basic")], &[value]);
    for name in ["absent", "count"] {
        build(InitialValue::new(name, 1u32)).refused(OL_ERRC_NOT_FOUND).mentions(&[name]);
        build(InitialValue::new(name, 1u32).optional())?.kernel("count")?;
    }
    for (name, size) in [("primes", "16"), ("counter", "4")] {
        let value = InitialValue::new(name, [0u8; 23]);
        for value in [value.clone(), value.optional()] {
            build(value).refused(OL_ERRC_INVALID_SIZE).mentions(&[name, size, "23"]);
        }
    }
    Ok(())
}

#[apply(case)]
fn there_must_be_one_good_module_or_several_that_can_be_linked(on: &Fixture) -> Outcome {
    on.build(&[], &[]).refused(OL_ERRC_INVALID_SIZE);
    for junk in [vec![], sample(4096)] {
        on.build(&[&junk], &[InitialValue::new("primes", PRIMES)]).refused(OL_ERRC_INVALID_BINARY);
    }
    if on.is_cpu() || on.is_amd() {
        on.build(&[on.image("basic"), on.image("arguments")], &[]).refused(OL_ERRC_UNSUPPORTED);
    }
    Ok(())
}

#[apply(case)]
fn a_null_inside_a_module_or_a_value_is_refused(on: &Fixture) -> Outcome {
    let (image, word) = (on.image("basic"), Memory::zeroed(4).raw());
    let module = ol_module_t { Data: image.as_ptr().cast(), Size: image.len() };
    let value = ol_initial_value_t { Name: c"counter".as_ptr(), Value: word, Size: 4, Optional: false };
    let build = |module, value| {
        // SAFETY: each array has one element, whose pointers are valid or null, and the output has room.
        output::<Program, _>(|program| unsafe {
            ol!(olBuildProgram(on.context.raw(), on.device.raw(), 1, &module, 1, &value, program))
        })
    };
    build(ol_module_t { Data: ptr::null(), ..module }, value).refused(OL_ERRC_INVALID_NULL_POINTER);
    build(module, ol_initial_value_t { Name: ptr::null(), ..value }).refused(OL_ERRC_INVALID_NULL_POINTER);
    build(module, ol_initial_value_t { Value: ptr::null(), ..value }).refused(OL_ERRC_INVALID_NULL_POINTER);
    Ok(build(module, value).map(drop)?)
}
