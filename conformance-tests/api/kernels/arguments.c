// Kernels that report the arguments they were given.
#include <offload/device.h>

OL_KERNEL(mixed, uint8_t byte, uint64_t *out, uint16_t half, double real) {
  out[0] = byte;
  out[1] = half;
  out[2] = (uint64_t)real;
}

struct small {
  uint16_t a, b, c;
};

struct large {
  uint64_t values[100];
};

OL_KERNEL(structs, struct small small, struct large large, uint64_t *out) {
  *out++ = small.a;
  *out++ = small.b;
  *out++ = small.c;
  for (int i = 0; i < 100; i++)
    *out++ = large.values[i];
}

struct padded {
  uint8_t tag;
  double wide;
  float narrow;
};

OL_KERNEL(reals, float narrow, struct padded padded, double wide, double *out) {
  out[0] = narrow;
  out[1] = padded.tag;
  out[2] = padded.wide;
  out[3] = padded.narrow;
  out[4] = wide;
}

struct aligned {
  _Alignas(16) uint64_t low;
  uint64_t high;
};

OL_KERNEL(over_aligned, uint8_t byte, struct aligned aligned, uint64_t *out) {
  out[0] = byte;
  out[1] = aligned.low;
  out[2] = aligned.high;
}
