// The device's half of compiler.c.
#include <stdint.h>

void scale(int *values, uintptr_t factor) {
  for (int i = 0; i < 4; i++)
    values[i] *= (int)factor;
}
