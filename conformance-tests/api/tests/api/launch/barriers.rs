use offload_api_tests::*;

#[apply(case)]
fn items_pass_values_round_their_group_whether_or_not_other_groups_do(on: &Fixture) -> Outcome {
    let rotate = on.launch(on.load("barriers")?, "rotate")?;
    let shapes =
        [([40, 1, 1], [33, 1, 1]), ([3, 2, 2], [5, 4, 3]), ([5, 1, 1], [1; 3]), ([3, 1, 1], [256, 2, 2])];
    for (groups, size) in shapes {
        let [count, items] = [groups, size].map(|axes| axes.iter().product::<u32>());
        let mut numbers = Vec::from_iter(0..count * items);
        let values = on.upload(&numbers)?;
        rotate.clone().grid(groups, size).pointer(values).on(on.queue)?;
        on.queue.sync()?;
        for (group, part) in numbers.chunks_mut(items as usize).enumerate() {
            part.rotate_left(group % 3 % part.len());
        }
        on.assert_computed(values, &numbers);
    }
    Ok(())
}

#[apply(case)]
fn a_barrier_orders_device_memory_on_several_queues_at_once(on: &Fixture) -> Outcome {
    let sum = on.launch(on.load("barriers")?, "sum_in_place")?;
    on_threads(4, |thread| {
        let (queue, items) = (on.new_queue()?, 32 << thread);
        let values = on.upload(&vec![1u32; 50 * items])?;
        sum.clone().threads(50, items as u32).pointer(values).on(queue)?;
        queue.sync()?;
        // An item's sum doubles in each round that it takes part in.
        let sums =
            (0..50 * items).map(|index| items as u32 >> (usize::BITS - (index % items).leading_zeros()));
        on.assert_computed(values, &Vec::from_iter(sums));
        Ok(())
    })?;
    Ok(())
}
