//! Computes y = 2x + y on the first device that takes the image: saxpy IMAGE

use std::error::Error;
use std::{env, fs};

use offload::{Argument, Buffer, Context, Grid, Library, Program, Queue};

const N: u32 = 100_000;

fn main() -> Result<(), Box<dyn Error>> {
    let image = fs::read(env::args_os().nth(1).ok_or("usage: saxpy IMAGE")?)?;

    let library = Library::init()?;
    let device = *library.devices_for(&image)?.first().ok_or("no device takes the image")?;
    let context = Context::new(&[device])?;
    let queue = Queue::new(&context, device)?;
    // SAFETY: the image is that of kernel.c, which has no constructors.
    let program = unsafe { Program::load(&context, device, &image, &[]) }?;
    let kernel = program.kernel(c"saxpy")?;

    let x: Vec<f32> = (0..N).map(|i| i as f32).collect();
    let x = Buffer::from_slice(&context, device, &x)?;
    let y = Buffer::from_slice(&context, device, &vec![1.0_f32; N as usize])?;

    let arguments = [N.as_argument(), 2.0_f32.as_argument(), x.as_argument(), y.as_argument()];
    // SAFETY: those are the kernel's parameters, and both buffers outlive the wait.
    unsafe { kernel.launch(Some(&queue), Grid::covering(N, 256), &arguments) }?;
    queue.synchronize()?;

    println!("The sum of y is {}", y.to_vec()?.into_iter().map(f64::from).sum::<f64>());
    Ok(())
}
