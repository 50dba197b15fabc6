// Prints the number of devices. Either spelling of the header has to work.
#include <OffloadAPI.h>
#include <offload/OffloadAPI.h>
#include <stdio.h>

static bool count(ol_device_handle_t device, void *total) {
  (void)device;
  ++*(int *)total;
  return true;
}

int main(void) {
  int total = 0;
  if (olInit(NULL) || olIterateDevices(count, &total) || olShutDown())
    return 1;
  printf("%d\n", total);
}
