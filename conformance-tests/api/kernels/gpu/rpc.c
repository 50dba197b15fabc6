// What a program that is linked with LLVM's GPU C library has, for the loader to fill in.
#include <offload/device.h>

uint64_t __llvm_rpc_client[16];

OL_KERNEL(use_client, uint64_t *out) { *out = __llvm_rpc_client[0]; }
