// Its regions reach the variables of owner.c. With NAMES, it names one itself, and so comes to hold it.
#include <openacc.h>
#include <stdio.h>

#pragma acc routine seq
int scaled(int value);
#pragma acc routine seq
int relayed(int value);
#pragma acc routine seq
int second_shared(void);
void set_factor(int on_device, int on_host);

extern int shared[2];
#pragma acc declare create(shared)

int main(void) {
  int direct, indirect;
#ifdef NAMES
  shared[0] = shared[1] = -1;
#endif
  for (int device = 0; device < 2; device++) {
    acc_set_device_num(device, acc_get_device_type());
    set_factor(3 + device, 100);
  }
  for (int device = 0; device < 2; device++) {
    acc_set_device_num(device, acc_get_device_type());
#pragma acc parallel copyout(direct, indirect)
    direct = scaled(1), indirect = relayed(10);
    printf("device %d: %d %d\n", device, direct, indirect);
  }
  printf("host: %d %d\n", scaled(1), relayed(10));
#ifdef NAMES
#pragma acc parallel copyout(direct)
  shared[1] += shared[0], direct = second_shared();
#pragma acc update self(shared[0:1])
  printf("shared: %d %d %d\n", direct, shared[0], second_shared());
#endif
}
