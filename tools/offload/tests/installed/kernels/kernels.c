#include <offload/device.h>

int mirror(int value);

OL_KERNEL(nothing) {}
OL_KERNEL(still_nothing, void) {}

OL_KERNEL(reverse, int *values, double *total) {
  int value = mirror(values[olGlobalId(0)]);
  values[olGlobalId(0)] = value;
  olAtomicAdd(total, value);
}

struct opaque;
typedef short pair[2];
typedef struct {
  __attribute__((aligned(16))) long low;
  long high;
} wide;

OL_KERNEL(declarators, void *out, const void *in, struct opaque *none, pair two, short rows[][2], const volatile char small,
          wide large, unsigned long long *const *twice) {
  *(long *)out = *(const short *)in + !none + two[1] + rows[0][1] + small + large.high + !twice;
}

// More items than 32 bits count. Only an optimised build gets through them in time.
OL_KERNEL(far, size_t *last) {
  if (olGroupId(0) + 1 == olNumGroups(0))
    *last = olGlobalId(0);
}
