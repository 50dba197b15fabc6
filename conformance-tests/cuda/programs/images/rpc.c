// What the GPU C library adds to a program that uses it.
void *__llvm_rpc_client[4];

__attribute__((nvptx_kernel)) void work(void) { __llvm_rpc_client[0] = 0; }
