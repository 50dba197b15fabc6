// An image of KERNELS kernels, each of which adds its own number.
#include "repeat.h"
#include <offload/device.h>

#define KERNEL(number) OL_KERNEL(add_##number, uint64_t *sum) { *sum += number; }
REPEAT(KERNEL)
