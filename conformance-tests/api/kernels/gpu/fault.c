// Kernels that stop their device.
#include "kernel.h"

// Faults if it is given an address that the device cannot write.
KERNEL(wild_store, (uint32_t *, out)) { *out = 1; }

KERNEL_WITHOUT_PARAMETERS(give_up) { __builtin_trap(); }
