// The C library defines these names too, and the dynamic linker would prefer its definitions.
#include <offload/device.h>

uint32_t optind = 40;

__attribute__((noinline)) uint32_t getpid(void) { return 2; }

OL_KERNEL(use_own_definitions, uint32_t *out) { *out = optind + getpid(); }
