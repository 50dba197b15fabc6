//! The rules that all queries share, tried on every property in the header.

use offload_api_tests::*;

/// One object of each kind, and both kinds of symbol.
fn objects(on: &Fixture) -> Outcome<Vec<Box<dyn Info>>> {
    let program = on.load("basic")?;
    Ok(vec![
        Box::new(on.platform),
        Box::new(on.device),
        Box::new(on.context),
        Box::new(on.queue),
        Box::new(Allocation(on.context, on.alloc(8)?)),
        Box::new(on.queue.event()?),
        Box::new(Unloaded(on.image("basic"))),
        Box::new(program),
        Box::new(program.kernel("store")?),
        Box::new(program.variable("primes")?),
    ])
}

/// Calls `check` with every property that an object has, its name and its size.
fn each_property(on: &Fixture, check: impl Fn(&dyn Info, u32, &str, usize) -> Outcome) -> Outcome {
    for object in objects(on)? {
        for (property, name) in enumerators(object.properties()) {
            match object.info_size(property) {
                Err(error) if may_lack(name, error.code) => {
                    object.read_info(property, &mut [0; 64]).refused(error.code);
                }
                size => check(&*object, property, name, size?)?,
            }
        }
    }
    Ok(())
}

fn may_lack(property: &str, code: ol_errc_t) -> bool {
    match code {
        OL_ERRC_UNSUPPORTED => {
            ["_HANDLE", "_KERNEL_PARAMETERS", "_KERNEL_ADDRESS"].iter().any(|end| property.ends_with(end))
        }
        OL_ERRC_SYMBOL_KIND => property.contains("_KERNEL_") || property.contains("_GLOBAL_VARIABLE_"),
        _ => false,
    }
}

#[apply(case)]
fn a_buffer_of_the_reported_size_or_more_gets_the_value_and_nothing_else(on: &Fixture) -> Outcome {
    each_property(on, |object, property, name, size| {
        for spare in [0, 1, 64] {
            let mut buffer = vec![UNTOUCHED; size + 64];
            object.read_info(property, &mut buffer[..size + spare])?;
            assert_ne!(buffer[..size], vec![UNTOUCHED; size], "{name} was not written");
            assert_eq!(buffer[size..], [UNTOUCHED; 64], "{name} overran");
        }
        Ok(())
    })
}

#[apply(case)]
fn an_empty_or_short_buffer_is_refused_and_untouched(on: &Fixture) -> Outcome {
    each_property(on, |object, property, name, size| {
        let mut buffer = vec![UNTOUCHED; size];
        for short in [0, size - 1] {
            let code = object.read_info(property, &mut buffer[..short]).code();
            assert_eq!(code, Some(OL_ERRC_INVALID_SIZE), "for {short} bytes of {name}");
        }
        assert_eq!(buffer, vec![UNTOUCHED; size], "{name} was written");
        Ok(())
    })
}

#[apply(case)]
fn an_unknown_property_is_refused(on: &Fixture) -> Outcome {
    for object in objects(on)? {
        let known = enumerators(object.properties());
        let first_unknown = (0..).find(|&value| known.iter().all(|&(property, _)| property != value));
        for property in first_unknown.into_iter().chain([0x7fff_ffff, u32::MAX]) {
            object.info_size(property).refused(OL_ERRC_INVALID_ENUMERATION);
            object.read_info(property, &mut [0; 64]).refused(OL_ERRC_INVALID_ENUMERATION);
        }
    }
    Ok(())
}

#[apply(case)]
fn a_native_handle_is_stable_or_unsupported(on: &Fixture) -> Outcome {
    let queries: [(&dyn Info, u32); 4] = [
        (&on.device, OL_DEVICE_INFO_NATIVE_HANDLE),
        (&on.device, OL_DEVICE_INFO_NATIVE_PLATFORM_HANDLE),
        (&on.context, OL_CONTEXT_INFO_NATIVE_HANDLE),
        (&on.queue, OL_QUEUE_INFO_NATIVE_HANDLE),
    ];
    for (object, property) in queries {
        match object.info_bytes(property) {
            Ok(handle) if !on.is_cpu() && !on.is_remote() => assert_eq!(object.info_bytes(property)?, handle),
            other => drop(other.refused(OL_ERRC_UNSUPPORTED)),
        }
    }
    Ok(())
}
