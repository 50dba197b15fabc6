// Memory and copies, as each contender provides them. Each function ends the process on an error.
#pragma once
#include <stddef.h>

void *device_allocate(size_t bytes);
void device_free(void *memory);
void *pinned_allocate(size_t bytes);
void pinned_free(void *memory);

// These return when the copy is complete.
void copy_to_device(void *device, const void *host, size_t bytes);
void copy_from_device(void *host, const void *device, size_t bytes);
