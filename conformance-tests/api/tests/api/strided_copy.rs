use offload_api_tests::*;

/// Two planes of three rows of five bytes, with different gaps on the two sides.
const BOX: ol_strided_copy_t = ol_strided_copy_t {
    Size: size_of::<ol_strided_copy_t>(),
    Width: 5,
    Rows: 3,
    Planes: 2,
    DstRowPitch: 7,
    DstPlanePitch: 30,
    SrcRowPitch: 10,
    SrcPlanePitch: 40,
};
/// From the first byte of [`BOX`] to its last.
const DESTINATION_SPAN: usize = 49;
const SOURCE_SPAN: usize = 65;

/// What copying [`sample`] bytes over zeroes should leave.
fn expected(shape: ol_strided_copy_t) -> Vec<u8> {
    let (source, mut bytes) = (sample(SOURCE_SPAN), vec![0; DESTINATION_SPAN]);
    for plane in 0..shape.Planes {
        for row in 0..shape.Rows {
            let from = &source[plane * shape.SrcPlanePitch + row * shape.SrcRowPitch..][..shape.Width];
            bytes[plane * shape.DstPlanePitch + row * shape.DstRowPitch..][..shape.Width]
                .copy_from_slice(from);
        }
    }
    bytes
}

#[apply(case)]
fn a_box_moves_in_every_direction_and_leaves_the_gaps(on: &Fixture) -> Outcome {
    let both_sides = |bytes: &[u8]| on.upload(bytes).map(|memory| [memory, Memory::host(bytes)]);
    let sources = both_sides(&sample(SOURCE_SPAN))?;
    for shape in [
        BOX,
        ol_strided_copy_t { Planes: 1, ..BOX },
        ol_strided_copy_t { Rows: 1, ..BOX },
        ol_strided_copy_t { DstRowPitch: 5, DstPlanePitch: 15, ..BOX },
        ol_strided_copy_t { DstRowPitch: 5, SrcRowPitch: 5, ..BOX },
        ol_strided_copy_t { Width: 0, ..BOX },
        ol_strided_copy_t { Rows: 0, ..BOX },
        ol_strided_copy_t { Planes: 0, ..BOX },
    ] {
        for (queue, from) in
            [BLOCKING, on.queue].into_iter().flat_map(|queue| sources.map(|from| (queue, from)))
        {
            for to in both_sides(&[0; DESTINATION_SPAN])? {
                queue.copy_strided(to, from, shape)?;
                on.queue.sync()?;
                assert_eq!(to.read::<u8>()?, expected(shape), "{shape:?} from {from:?} to {to:?}");
            }
        }
    }
    Ok(())
}

#[apply(case)]
fn a_queued_box_waits_its_turn(on: &Fixture) -> Outcome {
    let (from, to) = (on.upload(&[0u8; SOURCE_SPAN])?, on.pinned(DESTINATION_SPAN)?);
    let data = on.upload(&sample(SOURCE_SPAN))?;
    let gate = on.queue.gate()?;
    on.queue.copy(from, data)?;
    on.queue.copy_strided(to, from, BOX)?;
    gate.blocks(|| on.queue.sync())?;
    assert_eq!(to.read::<u8>()?, expected(BOX));
    Ok(())
}

#[apply(case)]
fn a_box_must_fit_live_memory_of_the_queues_context(on: &Fixture) -> Outcome {
    let (from, to) = (on.alloc(SOURCE_SPAN)?, on.alloc(DESTINATION_SPAN)?);
    on.queue.copy_strided(to.range(1, 1), from, BOX).refused(OL_ERRC_INVALID_SIZE);
    on.queue.copy_strided(to, from.range(1, 1), BOX).refused(OL_ERRC_INVALID_SIZE);
    on.other_context()?.queue.copy_strided(to, from, BOX).refused(OL_ERRC_INVALID_CONTEXT);
    on.context.free(from)?;
    on.queue.copy_strided(to, from, BOX).refused(OL_ERRC_INVALID_ARGUMENT);
    Ok(())
}

#[apply(case)]
fn a_short_or_overflowing_shape_is_refused(on: &Fixture) -> Outcome {
    let (from, to) = (Memory::zeroed(SOURCE_SPAN), Memory::zeroed(DESTINATION_SPAN));
    for shape in [
        ol_strided_copy_t { Size: BOX.Size - 1, ..BOX },
        ol_strided_copy_t { Rows: usize::MAX, ..BOX },
        ol_strided_copy_t { DstRowPitch: 1 << 63, ..BOX },
        ol_strided_copy_t { SrcPlanePitch: usize::MAX - 100, ..BOX },
    ] {
        on.queue.copy_strided(to, from, shape).refused(OL_ERRC_INVALID_SIZE);
    }
    Ok(())
}
