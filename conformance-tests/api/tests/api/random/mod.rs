//! Threads make random calls on each other's objects, valid and not, and a model judges every answer.

mod handles;
mod memory;
mod model;

use std::env;

use fastrand::Rng;
use offload_api_tests::*;

use self::memory::Buffer;
use self::model::World;

const THREADS: usize = 4;

/// One thread. The seed decides its choices, but not how they interleave with the others'.
struct Caller<'a> {
    on: &'a Fixture,
    /// The fixture's, and another if there is one.
    devices: &'a [Device],
    world: &'a World,
    random: Rng,
    buffers: Vec<Buffer>,
}

#[apply(case)]
fn calls_from_several_threads_agree_with_a_model(on: &Fixture) -> Outcome {
    let number = |variable| env::var(variable).map_or(Ok(1), |text| text.parse::<u64>());
    let (seed, scale) = (number("OFFLOAD_TEST_SEED")?, number("OFFLOAD_TEST_SCALE")?);
    // The harness shows this if the case fails, even by a crash.
    println!("OFFLOAD_TEST_SEED={seed}");
    // A GPU's driver takes milliseconds to load a program or to release memory, and so may a peer.
    let steps = scale * if harness::Target::current() == harness::Target::HOST { 5000 } else { 400 };

    let second = on.relatives()?.into_iter().find(|&device| device != on.device);
    let (devices, world) = (&Vec::from_iter([on.device].into_iter().chain(second)), &World::default());
    on_threads(THREADS, |thread| {
        let random = Rng::with_seed(seed.wrapping_mul(THREADS as u64).wrapping_add(thread as u64));
        let mut caller = Caller { on, devices, world, random, buffers: Vec::new() };
        (0..steps).for_each(|_| caller.step());
        Ok(caller.buffers.iter_mut().try_for_each(Buffer::verify)?)
    })?;
    world.judge_the_end();
    Ok(())
}

impl Caller<'_> {
    fn step(&mut self) {
        match self.random.u8(..100) {
            0..15 => self.create(),
            15..22 => self.destroy(),
            22..50 => self.use_handles(),
            _ => self.use_memory(),
        }
    }

    fn once_in(&mut self, times: u32) -> bool {
        self.random.u32(..times) == 0
    }
}
