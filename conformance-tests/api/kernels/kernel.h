// What differs between devices in the source of a kernel.
#pragma once

#include <stddef.h>
#include <stdint.h>

#ifdef __cplusplus
#define EXPORT extern "C"
#else
#define EXPORT
#endif

// KERNEL defines a kernel of one to four parameters: KERNEL(store, (int *, out), (int, value)) { ... }
// WORD_KERNEL has a plain parameter list, and on a CPU needs OL_KERNEL_LAUNCH_PROP_TYPE_WORD_ARGUMENTS.
#if defined(__NVPTX__) || defined(__AMDGPU__)
#include <gpuintrin.h>
#define KERNEL(name, ...) EXPORT __gpu_kernel void name(EACH(DECLARE, __VA_ARGS__))
#define KERNEL_WITHOUT_PARAMETERS(name) EXPORT __gpu_kernel void name(void)
#define WORD_KERNEL(name, ...) EXPORT __gpu_kernel void name(__VA_ARGS__)
#else
#define KERNEL(name, ...)                                                   \
  static void name##_body(EACH(DECLARE, __VA_ARGS__));                      \
  EXPORT void name(void **args) { name##_body(EACH(UNPACK, __VA_ARGS__)); } \
  static void name##_body(EACH(DECLARE, __VA_ARGS__))
#define KERNEL_WITHOUT_PARAMETERS(name) EXPORT void name(void **args)
#define WORD_KERNEL(name, ...) EXPORT void name(__VA_ARGS__)
#endif

#define TYPE(type, name) type
#define NAME(type, name) name
#define DECLARE(index, parameter) TYPE parameter NAME parameter
#define UNPACK(index, parameter) *(TYPE parameter *)args[index]

#define EACH(f, ...) FIFTH(__VA_ARGS__, EACH_4, EACH_3, EACH_2, EACH_1, )(f, __VA_ARGS__)
#define FIFTH(a, b, c, d, e, ...) e
#define EACH_1(f, a) f(0, a)
#define EACH_2(f, a, b) EACH_1(f, a), f(1, b)
#define EACH_3(f, a, b, c) EACH_2(f, a, b), f(2, c)
#define EACH_4(f, a, b, c, d) EACH_3(f, a, b, c), f(3, d)
