// Kernels that only a CPU device can be trusted to survive.
#include <offload/device.h>

// In the last group, the item numbered `rebel` returns (0), waits at another barrier (1), or waits once more (2).
OL_KERNEL(diverge, uint32_t rebel, uint32_t how) {
  int rebels = olGroupId(0) + 1 == olNumGroups(0) && olItemId(0) + olGroupSize(0) * olItemId(1) == rebel;
  if (rebels && how == 0)
    return;
  if (rebels && how == 1)
#line 100
    olGroupBarrier();
  else
#line 200
    olGroupBarrier();
  if (rebels && how == 2)
#line 300
    olGroupBarrier();
}

__attribute__((noinline)) static uint32_t descend(uint32_t depth) {
  volatile uint32_t frame[256];
  frame[0] = frame[255] = depth;
  if (depth == 0)
    olGroupBarrier();
  return (depth ? descend(depth - 1) : 0) + (frame[0] & frame[255]);
}

// Each item sums the numbers up to `depth`, with a little over 1 KiB of stack for each. All are at their deepest together.
OL_KERNEL(recurse, uint32_t *out, uint32_t depth) { out[olItemId(0)] = descend(depth); }

// The first group fails once all have started. In the others, the items from `spinner` on wait for a word that it never
// clears, with a load (0), an exchange (1) or a comparison (2).
OL_KERNEL(strand, uint32_t *arrivals, uint32_t *word, uint32_t spinner, uint32_t how) {
  if (olItemId(0) == 0)
    olAtomicAdd(arrivals, 1);
  if (olGroupId(0) == 0) {
    while (olAtomicLoad(arrivals) < olNumGroups(0))
      ;
    if (olItemId(0) == 1)
      return;
  } else if (olItemId(0) >= spinner) {
    while (how == 0 ? olAtomicLoad(word) : how == 1 ? olAtomicExchange(word, 1) : olAtomicCompareExchange(word, 0, 1))
      ;
  }
  olGroupBarrier();
}
