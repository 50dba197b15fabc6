// A kernel that needs more heap than a device starts with.
#include <offload/device.h>

void *malloc(size_t size);
void free(void *block);

// Writes whether the heap had room.
OL_KERNEL(allocate, uint32_t *out, uint64_t size) {
  volatile uint8_t *block = malloc(size);
  *out = 0;
  if (block) {
    block[0] = block[size - 1] = 1;
    *out = block[0] & block[size - 1];
    free((void *)block);
  }
}
