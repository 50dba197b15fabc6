// kernels.c, for PoCL. The build defines TILE.
kernel void empty(void) {}

kernel void triad(global float *a, global const float *b, global const float *c, ulong length) {
  size_t i = get_global_id(0);
  a[i] = b[i] + 3 * c[i];
}

kernel void masked_triad(global float *a, global const float *b, global const float *c, ulong length) {
  size_t i = get_global_id(0);
  if (i < length)
    a[i] = b[i] + 3 * c[i];
}

kernel void product(global float *a, global const float *b, global const float *c, ulong order) {
  local float left[TILE][TILE], right[TILE][TILE];
  size_t x = get_local_id(0), y = get_local_id(1), column = get_global_id(0), row = get_global_id(1);
  float sum = 0;
  for (size_t start = 0; start < order; start += TILE) {
    left[y][x] = b[row * order + start + x];
    right[y][x] = c[(start + y) * order + column];
    barrier(CLK_LOCAL_MEM_FENCE);
    for (int k = 0; k < TILE; k++)
      sum += left[y][k] * right[k][x];
    barrier(CLK_LOCAL_MEM_FENCE);
  }
  a[row * order + column] = sum;
}
