// The kernel that the programs beside it run, on any device. docs/bindings.md says how to build them.
#include <offload/device.h>

OL_KERNEL(saxpy, uint32_t n, float a, const float *x, float *y) {
  size_t i = olGlobalId(0);
  if (i < n)
    y[i] += a * x[i];
}
