// Variables that are mapped read-only: one from the start, and one once it is relocated.
#include <offload/device.h>

const uint32_t constant = 7;
const uint32_t *const relocated_constant = &constant;
