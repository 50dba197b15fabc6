/* GCC's <openacc.h>, and the routines of OpenACC 3.3 that liboffload-acc has and GCC does not declare. */

/* With this folder on the search path too, as pkg-config puts it, that name finds this file first. */
#pragma GCC system_header
#include_next <openacc.h>

#ifndef OFFLOAD_OPENACC_H
#define OFFLOAD_OPENACC_H

#define acc_async_default (-3)

#ifdef __cplusplus
#define OFFLOAD_ACC_NOTHROW throw()
extern "C" {
#else
#define OFFLOAD_ACC_NOTHROW
#endif

void acc_init_device(int dev_num, acc_device_t dev_type) OFFLOAD_ACC_NOTHROW;
void acc_shutdown_device(int dev_num, acc_device_t dev_type) OFFLOAD_ACC_NOTHROW;

int acc_get_default_async(void) OFFLOAD_ACC_NOTHROW;
void acc_set_default_async(int async_arg) OFFLOAD_ACC_NOTHROW;
int acc_async_test_device(int wait_arg, int dev_num) OFFLOAD_ACC_NOTHROW;
int acc_async_test_all_device(int dev_num) OFFLOAD_ACC_NOTHROW;
void acc_wait_device(int wait_arg, int dev_num) OFFLOAD_ACC_NOTHROW;
void acc_wait_device_async(int wait_arg, int async_arg, int dev_num) OFFLOAD_ACC_NOTHROW;
void acc_wait_all_device(int dev_num) OFFLOAD_ACC_NOTHROW;
void acc_wait_all_device_async(int async_arg, int dev_num) OFFLOAD_ACC_NOTHROW;
int acc_wait_any(int count, int wait_arg[]) OFFLOAD_ACC_NOTHROW;
int acc_wait_any_device(int count, int wait_arg[], int dev_num) OFFLOAD_ACC_NOTHROW;

void acc_memcpy_device(void *dest, void *src, size_t bytes) OFFLOAD_ACC_NOTHROW;
void acc_memcpy_device_async(void *dest, void *src, size_t bytes, int async_arg) OFFLOAD_ACC_NOTHROW;
void acc_memcpy_d2d(void *dest, void *src, size_t bytes, int dev_num_dest, int dev_num_src) OFFLOAD_ACC_NOTHROW;
void acc_memcpy_d2d_async(void *dest, void *src, size_t bytes, int dev_num_dest, int dev_num_src,
                          int async_arg_src) OFFLOAD_ACC_NOTHROW;

#ifdef __cplusplus
}
#endif

#endif
