// A device image as compilers once made them: kernels take their arguments, and no launch environment.
#include <stdint.h>

void scale(int *values, intptr_t count, intptr_t factor) {
  for (int i = 0; i < count; i++)
    values[i] *= factor;
}
