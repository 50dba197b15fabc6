// Calls another program's plain kernel by its address.
#include <offload/device.h>

OL_KERNEL(store_through, void (*store)(void **), uint32_t *out, uint32_t value) { store((void *[]){&out, &value}); }
