volatile int state;

__attribute__((constructor)) void construct(void) { state = 1; }
__attribute__((destructor)) void destroy(void) { state = 2; }

__attribute__((amdgpu_kernel, visibility("protected"))) void work(void) { state = 3; }
