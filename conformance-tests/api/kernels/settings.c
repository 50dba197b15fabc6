// Variables for a loader to set, and a constructor that shows whether they were set before it ran.
#include <offload/device.h>

volatile uint32_t initialised = 1;
volatile uint32_t zeroed;
uint32_t seen_by_constructor[2];

__attribute__((constructor)) static void construct(void) {
  seen_by_constructor[0] = initialised;
  seen_by_constructor[1] = zeroed;
}
