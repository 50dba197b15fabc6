// Shared memory between a parent and its child. A waiter spins and then yields, as the runtime's does.
#include "link.h"
#include "timing.h"
#include <sched.h>
#include <signal.h>
#include <stdatomic.h>
#include <sys/mman.h>
#include <sys/prctl.h>
#include <sys/wait.h>
#include <unistd.h>

enum { LINE = 64, CHUNK = 64 << 10, CHUNKS = 8, SPINS = 128 };

// A short message crosses in the cache line that its reader watches. Others go through the ring.
struct direction {
  _Alignas(2 * LINE) atomic_size_t notes;
  char note[LINE - sizeof(size_t)];
  _Alignas(2 * LINE) atomic_size_t chunks_read;
  struct chunk {
    _Alignas(2 * LINE) atomic_size_t number;
    char bytes[CHUNK];
  } ring[CHUNKS];
};

static struct direction *out, *in;
static pid_t child;

static void wait_for(atomic_size_t *counter, size_t least) {
  for (long looks = 0; atomic_load_explicit(counter, memory_order_acquire) < least; looks++) {
    if (looks >= SPINS)
      sched_yield();
#ifdef __x86_64__
    else
      __builtin_ia32_pause();
#endif
  }
}

static size_t at_most_a_chunk(size_t length) { return length < CHUNK ? length : CHUNK; }

int link_open(int argc, char **argv) {
  struct direction *both =
      mmap(NULL, 2 * sizeof *both, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
  expect(both != MAP_FAILED, "mmap");
  child = fork();
  expect(child >= 0, "fork");
  if (!child)
    prctl(PR_SET_PDEATHSIG, SIGKILL);
  out = &both[!child], in = &both[!!child];
  return child != 0;
}

void link_send(const void *bytes, size_t length) {
  static size_t notes, chunks, room = CHUNKS;
  if (length <= sizeof out->note) {
    memcpy(out->note, bytes, length);
    atomic_store_explicit(&out->notes, ++notes, memory_order_release);
    return;
  }
  for (size_t done = 0; done < length; done += CHUNK) {
    if (chunks == room) {
      wait_for(&out->chunks_read, chunks + 1 - CHUNKS);
      room = out->chunks_read + CHUNKS;
    }
    struct chunk *chunk = &out->ring[chunks % CHUNKS];
    memcpy(chunk->bytes, (const char *)bytes + done, at_most_a_chunk(length - done));
    atomic_store_explicit(&chunk->number, ++chunks, memory_order_release);
  }
}

void link_receive(void *into, size_t length) {
  static size_t notes, chunks;
  if (length <= sizeof in->note) {
    wait_for(&in->notes, ++notes);
    memcpy(into, in->note, length);
    return;
  }
  for (size_t done = 0; done < length; done += CHUNK) {
    struct chunk *chunk = &in->ring[chunks % CHUNKS];
    wait_for(&chunk->number, ++chunks);
    memcpy((char *)into + done, chunk->bytes, at_most_a_chunk(length - done));
    atomic_store_explicit(&in->chunks_read, chunks, memory_order_release);
  }
}

void link_close(void) {
  if (child)
    waitpid(child, NULL, 0);
}
