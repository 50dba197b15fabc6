// A kernel that faults if it is given an address that the device cannot write.
#include "kernel.h"

KERNEL(wild_store, (uint32_t *, out)) { *out = 1; }
