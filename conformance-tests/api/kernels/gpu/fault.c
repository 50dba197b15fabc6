// Kernels that stop their device.
#include <offload/device.h>

// Faults if it is given an address that the device cannot write.
OL_KERNEL(wild_store, uint32_t *out) { *out = 1; }

OL_KERNEL(give_up) { __builtin_trap(); }
