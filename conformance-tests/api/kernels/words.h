// On a CPU, a WORD_KERNEL is a plain function that needs OL_KERNEL_LAUNCH_PROP_TYPE_WORD_ARGUMENTS.
#pragma once

#include <offload/device.h>

#if defined(__NVPTX__) || defined(__AMDGPU__)
#define WORD_KERNEL OL_KERNEL
#else
#define WORD_KERNEL(name, ...) void name(__VA_ARGS__)
#endif
