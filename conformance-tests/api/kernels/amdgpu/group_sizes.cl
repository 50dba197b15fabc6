// Kernels that were compiled for certain groups. Only OpenCL C can ask for one exact size.

__attribute__((reqd_work_group_size(8, 4, 2))) kernel void exactly_8_4_2(global unsigned *out) { *out = 1; }

__attribute__((amdgpu_flat_work_group_size(1, 128))) kernel void at_most_128(global unsigned *out) { *out = 2; }
