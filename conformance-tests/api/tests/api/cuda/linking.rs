use offload_api_tests::*;

use crate::initial_value::assert_values_are_set;
use crate::program::assert_priorities_are_kept;

fn link(on: &Fixture, files: &[&str], values: &[InitialValue]) -> Result<Program> {
    on.build(&Vec::from_iter(files.iter().map(|file| on.image_as(file, Format::Text))), values)
}

#[apply(cuda_case)]
fn modules_share_functions_and_variables_in_any_order(on: &Fixture) -> Outcome {
    for (files, values, factor) in [
        (["caller", "callee"], vec![], 3),
        (["callee", "caller"], vec![InitialValue::new("factor", 5u32)], 5u32),
    ] {
        let (program, out) = (link(on, &files, &values)?, on.alloc(8)?);
        assert_eq!(program.variable("factor")?.read::<u32>()?, factor);
        assert_eq!(visited(usize::MAX, |visit| program.each_symbol(OL_SYMBOL_KIND_KERNEL, visit))?.len(), 2);
        program.kernel("scale").refused(OL_ERRC_NOT_FOUND);
        on.launch(program, "scale_and_add")?.pointer(out.word(0)).value(10u32).on(BLOCKING)?;
        on.launch(program, "read_factor")?.pointer(out.word(1)).on(BLOCKING)?;
        on.assert_computed(out, &[11 * factor, factor]);
    }
    Ok(())
}

#[apply(cuda_case)]
fn linked_modules_keep_their_constructors_and_destructors(on: &Fixture) -> Outcome {
    let program = link(on, &["lifetime", "priorities"], &[])?;
    on.assert_computed(program.global(on.device, "constructions")?, &[1u32]);
    assert_priorities_are_kept(on, program)
}

#[apply(cuda_case)]
fn a_missing_or_repeated_definition_fails_with_the_linkers_log(on: &Fixture) -> Outcome {
    for (files, name) in [(["basic", "unresolved"], "defined_nowhere"), (["callee", "callee"], "factor")] {
        link(on, &files, &[]).refused(OL_ERRC_LINK_FAILURE).mentions(&[name]);
    }
    Ok(link(on, &["caller", "callee"], &[]).map(drop)?)
}

#[apply(cuda_case)]
fn initial_values_reach_text_and_compressed_code(on: &Fixture) -> Outcome {
    [Format::Text, Format::Fat, Format::CompressedFat, Format::FatText]
        .into_iter()
        .try_for_each(|format| assert_values_are_set(on, on.image_as("basic", format)))
}
