// Calls another program's kernel by its address.
#include "kernel.h"

typedef void (*kernel_t)(void **);

KERNEL(store_through, (kernel_t, store), (uint32_t *, out), (uint32_t, value)) { store((void *[]){&out, &value}); }
