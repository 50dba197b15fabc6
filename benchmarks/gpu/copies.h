// The copies between host and device, which every contender makes through memory.h.
#pragma once
#include "operation.h"

// Null if no copy has that name. The operation is valid until the next call.
const operation *select_copy(const char *name);
void free_copy_buffers(void);
