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

/// What copying [`sample`] bytes over `size` zeroes should leave.
fn expected(shape: ol_strided_copy_t, size: usize) -> Vec<u8> {
    let (source, mut bytes) = (sample(spans(shape)[1]), vec![0; size]);
    for plane in 0..shape.Planes {
        for row in 0..shape.Rows {
            let from = &source[plane * shape.SrcPlanePitch + row * shape.SrcRowPitch..][..shape.Width];
            bytes[plane * shape.DstPlanePitch + row * shape.DstRowPitch..][..shape.Width]
                .copy_from_slice(from);
        }
    }
    bytes
}

/// The bytes that a box spans in its destination and in its source.
fn spans(shape: ol_strided_copy_t) -> [usize; 2] {
    [(shape.DstRowPitch, shape.DstPlanePitch), (shape.SrcRowPitch, shape.SrcPlanePitch)].map(
        |(row, plane)| {
            shape.Planes.saturating_sub(1) * plane + shape.Rows.saturating_sub(1) * row + shape.Width
        },
    )
}

fn shape(extents: [usize; 3], to_pitches: [usize; 2], from_pitches: [usize; 2]) -> ol_strided_copy_t {
    ol_strided_copy_t {
        Width: extents[0],
        Rows: extents[1],
        Planes: extents[2],
        DstRowPitch: to_pitches[0],
        DstPlanePitch: to_pitches[1],
        SrcRowPitch: from_pitches[0],
        SrcPlanePitch: from_pitches[1],
        ..BOX
    }
}

/// Shapes that a driver's own 2D and 3D copies refuse or split.
#[apply(case)]
fn pitches_may_be_anything(on: &Fixture) -> Outcome {
    for shape in [
        // Planes that are whole numbers of rows apart, and planes that are not.
        shape([13, 5, 3], [17, 17 * 6], [19, 19 * 5]),
        shape([13, 5, 3], [17, 101], [19, 97]),
        // A source whose rows or planes overlap or repeat.
        shape([8, 4, 2], [8, 32], [3, 5]),
        shape([8, 4, 2], [9, 40], [0, 0]),
        // Planes that interleave.
        shape([2, 3, 4], [8, 2], [2, 6]),
        // A pitch that is never used.
        shape([9, 1, 1], [0, 0], [1, 1]),
        shape([9, 4, 1], [11, 0], [10, 1]),
        // More rows than 16 bits count, and rows that lie megabytes apart.
        shape([1, 70_000, 1], [3, 0], [2, 0]),
        shape([3, 2, 1], [(2 << 20) + 1, 0], [(1 << 20) + 3, 0]),
    ] {
        let [to_span, from_span] = spans(shape);
        let (data, zeroes, expected) = (sample(from_span), vec![0u8; to_span], expected(shape, to_span));
        let on_device = |bytes: &[u8]| on.upload(&[&[0], bytes].concat()).map(|it| it.range(1, bytes.len()));
        for (to, from) in [
            (on_device(&zeroes)?, Memory::host(&data)),
            (on_device(&zeroes)?, on_device(&data)?),
            (Memory::host(&zeroes), on_device(&data)?),
        ] {
            on.queue.copy_strided(to, from, shape)?;
            on.queue.sync()?;
            assert!(to.read::<u8>()? == expected, "{shape:?} from {from:?} to {to:?}");
        }
    }
    Ok(())
}

#[apply(case)]
fn a_box_may_lie_partly_in_a_registered_range(on: &Fixture) -> Outcome {
    let (host, between) = (Memory::pages(SOURCE_SPAN), on.upload(&[0u8; DESTINATION_SPAN])?);
    host.write(&sample(SOURCE_SPAN))?;
    on.device.register(host.range(0, 12), OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY)?;
    BLOCKING.copy_strided(between, host, BOX)?;
    assert_eq!(between.read::<u8>()?, expected(BOX, between.size));

    host.write(&[0u8; SOURCE_SPAN])?;
    BLOCKING.copy_strided(host, on.upload(&sample(SOURCE_SPAN))?, BOX)?;
    assert_eq!(host.read::<u8>()?, expected(BOX, host.size));
    Ok(())
}

#[apply(case)]
fn a_box_moves_between_devices(on: &Fixture) -> Outcome {
    let [first, second] = on.two_devices()?;
    for shape in [BOX, shape([5, 3, 2], [7, 21], [10, 40]), shape([5, 3, 1], [7, 0], [10, 0])] {
        for queue in [BLOCKING, first.queue, second.queue] {
            let (from, to) = (first.upload(&sample(SOURCE_SPAN))?, second.upload(&[0u8; DESTINATION_SPAN])?);
            queue.copy_strided(to, from, shape)?;
            [first.queue, second.queue].into_iter().try_for_each(Queue::sync)?;
            assert_eq!(to.read::<u8>()?, expected(shape, to.size), "{shape:?}");
        }
    }
    Ok(())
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
                assert_eq!(to.read::<u8>()?, expected(shape, to.size), "{shape:?} from {from:?} to {to:?}");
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
    assert_eq!(to.read::<u8>()?, expected(BOX, to.size));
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
