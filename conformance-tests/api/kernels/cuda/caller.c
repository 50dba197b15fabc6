// A module that needs callee.c.
#include <offload/device.h>

extern uint32_t factor;
uint32_t scale(uint32_t value);

OL_KERNEL(scale_and_add, uint32_t *out, uint32_t value) { *out = scale(value) + factor; }
