// The region's result is never copied back, which shows only on a device that has memory of its own.
#include <stdio.h>

int main(void) {
  int value[1] = {1};
#pragma acc parallel copyin(value)
  value[0] = 2;
  printf("the host sees %d\n", value[0]);
}
