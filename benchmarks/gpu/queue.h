// One queue on the first GPU. cuda.c makes it of driver calls and ol.c of ol* calls; launches.c times either.
// Each function ends the process on an error.
#pragma once
#include <stddef.h>

typedef enum { EMPTY, FILL, TRIAD, KERNEL_COUNT } kernel;

static const char *const kernel_names[KERNEL_COUNT] = {"empty", "fill", "triad"};

enum { MOST_ARGUMENTS = 3 };

// Loads the kernels from `image`. Returns the address of a function in the library that does the work.
void *queue_open(const void *image, size_t bytes);
void queue_close(void);

// Every argument of a kernel is a pointer, and `arguments` holds their addresses.
void queue_launch(kernel kernel, unsigned groups, unsigned threads, size_t argument_count, void **arguments);
void queue_wait(void);
