//! Short-lived host buffers that every GPU reaches: kernels' arguments, and the staging of copies.

use std::sync::Arc;

use offload_hal::Result;
use offload_process::sync::Mutex;

use crate::agent::Pool;
use crate::api;
use crate::runtime::Runtime;

/// A block is aligned to its size, up to a page, and this is more than any argument asks for.
const SMALLEST: usize = 512;
/// Allocating and granting are slow, so small blocks come many at a time.
const SMALLEST_CHUNK: usize = 256 << 10;

/// Sizes are powers of two. Memory stays here until the runtime stops.
pub struct Blocks {
    pool: Pool,
    books: Mutex<Books>,
}

#[derive(Default)]
struct Books {
    chunks: Vec<usize>,
    /// By the logarithm of their size.
    free: [Vec<usize>; 32],
}

pub struct Block {
    pub address: usize,
    pub size: usize,
    runtime: Arc<Runtime>,
    home: fn(&Runtime) -> &Blocks,
}

impl Blocks {
    pub fn new(pool: Pool) -> Self {
        Self { pool, books: Mutex::default() }
    }

    /// # Safety
    /// No block is in use.
    pub unsafe fn release_all(&self, runtime: &Runtime) {
        // SAFETY: as promised.
        std::mem::take(&mut *self.books.lock())
            .chunks
            .into_iter()
            .for_each(|chunk| unsafe { runtime.free(chunk) });
    }
}

impl Block {
    /// `size` is at most a gigabyte.
    pub fn take(runtime: &Arc<Runtime>, home: fn(&Runtime) -> &Blocks, size: usize) -> Result<Self> {
        let (blocks, size) = (home(runtime), size.next_power_of_two().max(SMALLEST));
        let (class, mut books) = (size.ilog2() as usize, blocks.books.lock());
        let address = match books.free[class].pop() {
            Some(address) => address,
            None => {
                let length = size.max(SMALLEST_CHUNK);
                let chunk = runtime.allocate_for_all(blocks.pool, length)?;
                books.chunks.push(chunk);
                books.free[class].extend((chunk..chunk + length).step_by(size).skip(1));
                chunk
            }
        };
        Ok(Self { address, size, runtime: runtime.clone(), home })
    }

    /// # Safety
    /// No GPU is using the block.
    pub unsafe fn bytes(&mut self) -> &mut [u8] {
        // SAFETY: as promised, and no other block overlaps this one.
        unsafe { std::slice::from_raw_parts_mut(api::pointer(self.address).cast(), self.size) }
    }
}

impl Drop for Block {
    fn drop(&mut self) {
        if !api::is_forked() {
            (self.home)(&self.runtime).books.lock().free[self.size.ilog2() as usize].push(self.address);
        }
    }
}
