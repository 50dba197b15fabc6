#include <offload/device.h>

// Bytes may alias anything, and the index comes from a function.
static size_t place(void) { return olGlobalId(1) * olGlobalSize(0) + olGlobalId(0); }

OL_KERNEL(brighten, uint8_t *out, const uint8_t *in, float gain, size_t width) {
  if (olGlobalIdIsBelow(0, width))
    out[place()] = (uint8_t)(in[place()] * gain);
}
