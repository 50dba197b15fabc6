use offload_api_tests::*;

const KINDS: [ol_symbol_kind_t; 2] = [OL_SYMBOL_KIND_KERNEL, OL_SYMBOL_KIND_GLOBAL_VARIABLE];

#[apply(case)]
fn a_symbol_knows_its_kind_and_name(on: &Fixture) -> Outcome {
    let program = on.load("basic")?;
    for (kind, name) in KINDS.into_iter().zip(["count", "counter"]) {
        let symbol = program.symbol(name, kind)?;
        assert_eq!(symbol.info::<ol_symbol_kind_t>(OL_SYMBOL_INFO_KIND)?, kind);
        assert_eq!(symbol.text(OL_SYMBOL_INFO_NAME)?, name);
    }
    Ok(())
}

#[apply(case)]
fn every_thread_gets_the_same_handle_and_address(on: &Fixture) -> Outcome {
    let program = on.load("basic")?;
    let look_up =
        || Ok((program.kernel("add")?, program.variable("primes")?, program.global(on.device, "primes")?));
    assert_eq!(on_threads(16, |_| look_up())?, [look_up()?; 16]);
    assert_ne!(on.load("basic")?.kernel("add")?, program.kernel("add")?);
    Ok(())
}

#[apply(case)]
fn only_what_the_image_defines_as_that_kind_is_found(on: &Fixture) -> Outcome {
    let program = on.load("basic")?;
    for (kind, of_other_kind) in KINDS.into_iter().zip(["primes", "add"]) {
        for name in ["no_such_symbol", "malloc", "environ", "__cxa_finalize", "", of_other_kind] {
            program.symbol(name, kind).refused(OL_ERRC_NOT_FOUND).mentions(&[name]);
        }
    }
    Ok(())
}

#[apply(case)]
fn an_unknown_kind_is_refused(on: &Fixture) -> Outcome {
    let program = on.load("basic")?;
    for kind in [OL_SYMBOL_KIND_LAST, OL_SYMBOL_KIND_FORCE_UINT32] {
        program.symbol("count", kind).refused(OL_ERRC_INVALID_ENUMERATION);
        program.each_symbol(kind, |_| unreachable!()).refused(OL_ERRC_INVALID_ENUMERATION);
    }
    Ok(())
}

/// Asserts that iteration finds `expected`, as the handles that a look-up from the callback gives.
fn assert_lists(program: Program, kind: ol_symbol_kind_t, expected: &[&str]) -> Outcome {
    let mut names = Vec::new();
    let walk = program.each_symbol(kind, |symbol| {
        let name = symbol.text(OL_SYMBOL_INFO_NAME).unwrap();
        assert_eq!(program.symbol(&name, kind), Ok(symbol));
        names.push(name);
        true
    });
    if walk.code() == Some(OL_ERRC_UNSUPPORTED) && kind == OL_SYMBOL_KIND_GLOBAL_VARIABLE {
        skip("the back end cannot list variables");
    }
    walk?;
    names.sort();
    assert_eq!(names, expected);
    assert_eq!(visited(1, |visit| program.each_symbol(kind, visit))?.len(), 1);
    Ok(())
}

#[apply(case)]
fn kernels_can_be_listed(on: &Fixture) -> Outcome {
    assert_lists(
        on.load("basic")?,
        OL_SYMBOL_KIND_KERNEL,
        &["add", "count", "read_primes", "store", "write_primes"],
    )
}

#[apply(case)]
fn variables_can_be_listed(on: &Fixture) -> Outcome {
    assert_lists(on.load("basic")?, OL_SYMBOL_KIND_GLOBAL_VARIABLE, &["counter", "primes"])
}

#[apply(case)]
fn a_property_of_the_other_kind_is_refused(on: &Fixture) -> Outcome {
    let program = on.load("basic")?;
    let (kernel, variable) = (program.kernel("count")?, program.variable("counter")?);
    for (property, size, right, wrong) in [
        (OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS, 8, variable, kernel),
        (OL_SYMBOL_INFO_GLOBAL_VARIABLE_SIZE, 8, variable, kernel),
        (OL_SYMBOL_INFO_GLOBAL_VARIABLE_HOST_ADDRESS, 8, variable, kernel),
        (OL_SYMBOL_INFO_KERNEL_STATIC_BLOCK_MEM_SIZE, 4, kernel, variable),
        (OL_SYMBOL_INFO_KERNEL_MAX_THREADS, 4, kernel, variable),
    ] {
        assert_eq!(right.info_size(property)?, size);
        wrong.info_size(property).refused(OL_ERRC_SYMBOL_KIND);
    }
    Ok(())
}

#[apply(case)]
fn a_kernel_reports_its_needs(on: &Fixture) -> Outcome {
    let kernel = on.load("basic")?.kernel("count")?;
    let limit = on.device.info::<u32>(OL_DEVICE_INFO_MAX_WORK_GROUP_SIZE)?;
    assert!((1..=limit).contains(&kernel.info(OL_SYMBOL_INFO_KERNEL_MAX_THREADS)?));
    assert_eq!(kernel.info::<u32>(OL_SYMBOL_INFO_KERNEL_STATIC_BLOCK_MEM_SIZE)?, 0);
    Ok(())
}

#[apply(case)]
fn the_host_address_shows_a_variables_initial_value(on: &Fixture) -> Outcome {
    let program = on.load_as("basic", Format::Native)?;
    let host_address = |name| program.variable(name)?.info(OL_SYMBOL_INFO_GLOBAL_VARIABLE_HOST_ADDRESS);
    let primes = program.global(on.device, "primes")?;
    primes.write(&[0u32; 4])?;
    assert_eq!(Memory { address: host_address("primes")?, ..primes.on_host() }.read::<u32>()?, [2, 3, 5, 7]);
    assert_eq!(host_address("counter")?, 0, "a zeroed variable has no bytes in the image");
    Ok(())
}

#[apply(case)]
fn a_kernel_reports_its_parameters(on: &Fixture) -> Outcome {
    let (basic, arguments) = (on.load("basic")?, on.load("arguments")?);
    basic.variable("counter")?.info_size(OL_SYMBOL_INFO_KERNEL_PARAMETERS).refused(OL_ERRC_SYMBOL_KIND);
    let expected: [(_, &[[usize; 2]]); 4] = [
        (basic.kernel("count")?, &[]),
        (arguments.kernel("mixed")?, &[[0, 1], [8, 8], [16, 2], [24, 8]]),
        (arguments.kernel("structs")?, &[[0, 6], [8, 800], [808, 8]]),
        (arguments.kernel("over_aligned")?, &[[0, 1], [16, 16], [32, 8]]),
    ];
    for (kernel, parameters) in expected {
        let size = kernel.info_size(OL_SYMBOL_INFO_KERNEL_PARAMETERS);
        assert_eq!(size?, size_of_val(parameters));
        let mut found = [[0; 2]; 4];
        kernel.read_info(OL_SYMBOL_INFO_KERNEL_PARAMETERS, bytemuck::bytes_of_mut(&mut found))?;
        assert_eq!(&found[..parameters.len()], parameters);
    }
    Ok(())
}

#[apply(case)]
fn neither_a_variable_nor_a_kernel_of_a_grid_has_a_kernel_address(on: &Fixture) -> Outcome {
    let program = on.load("basic")?;
    let address = |symbol: Symbol| symbol.info::<usize>(OL_SYMBOL_INFO_KERNEL_ADDRESS);
    address(program.variable("counter")?).refused(OL_ERRC_SYMBOL_KIND);
    address(program.kernel("count")?).refused(OL_ERRC_UNSUPPORTED);
    Ok(())
}

#[apply(case)]
fn a_variable_is_read_and_written_whole_on_the_device(on: &Fixture) -> Outcome {
    let (program, out) = (on.load("basic")?, on.alloc(16)?);
    let primes = program.variable("primes")?;
    assert_eq!(primes.read::<[u32; 4]>()?, [2, 3, 5, 7]);
    primes.write([11u32, 13, 17, 19])?;
    on.launch(program, "read_primes")?.pointer(out).on(on.queue)?;
    on.queue.sync()?;
    on.assert_computed(out, &[11u32, 13, 17, 19]);

    program.global(on.device, "primes")?.word(0).write(&[23u32])?;
    primes.write([0u8; 15]).refused(OL_ERRC_INVALID_SIZE).mentions(&["primes", "15", "16"]);
    primes.write([0u8; 17]).refused(OL_ERRC_INVALID_SIZE);
    primes.read::<[u8; 15]>().refused(OL_ERRC_INVALID_SIZE).mentions(&["primes", "15", "16"]);
    primes.read::<[u8; 17]>().refused(OL_ERRC_INVALID_SIZE);
    assert_eq!(primes.read::<[u32; 4]>()?, [23, 13, 17, 19]);

    let kernel = program.kernel("count")?;
    kernel.read::<u32>().refused(OL_ERRC_SYMBOL_KIND);
    kernel.write(0u32).refused(OL_ERRC_SYMBOL_KIND);
    Ok(())
}
