// A library with a kernel and a device global of its own. The host's total stays 0.

int total;
#pragma omp declare target enter(total)

int add(int amount) {
  int sum;
#pragma omp target map(from : sum)
  sum = __atomic_add_fetch(&total, amount, __ATOMIC_RELAXED);
  return sum;
}

// Doubles data that the caller has mapped, and leaves the result on the device.
void double_in_place(int *values, int count) {
#pragma omp target map(present, alloc : values[0 : count])
  for (int i = 0; i < count; i++)
    values[i] *= 2;
}
