// A program that shows when it is loaded and unloaded.
#include <offload/device.h>

// Volatile, or the compiler would run the constructor itself.
volatile uint32_t constructions;
uint32_t *destructions;

__attribute__((constructor)) static void construct(void) { constructions++; }

__attribute__((destructor)) static void destruct(void) {
  if (destructions)
    ++*destructions;
}

OL_KERNEL(count_destructions_in, uint32_t *place) { destructions = place; }
