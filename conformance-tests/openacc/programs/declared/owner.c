// A library with declared variables, and routines that use them.

int factor[1] = {2}, shared[2] = {10, 20};
#pragma acc declare copyin(factor, shared)

#pragma acc routine seq
int scaled(int value) { return factor[0] * value; }

#pragma acc routine seq
int second_shared(void) { return shared[1]; }

void set_factor(int on_device, int on_host) {
  factor[0] = on_device;
#pragma acc update device(factor[0:1])
  factor[0] = on_host;
}

int scaled_on_device(int value) {
#pragma acc serial copy(value)
  value = scaled(value);
  return value;
}
