// A library that lists the devices while it is being opened, just after another thread has begun to.
#include "cases.h"
#include <offload/OffloadAPI.h>
#include <pthread.h>
#include <unistd.h>

static pthread_t rival;

static bool count_device(ol_device_handle_t device, void *count) { return ++*(int *)count; }

static void *list_devices(void *count) {
  CHECK(!olIterateDevices(count_device, count));
  return NULL;
}

static int counts[2];

__attribute__((constructor)) static void race(void) {
  alarm(20);
  CHECK(!olInit(NULL));
  CHECK(!pthread_create(&rival, NULL, list_devices, &counts[0]));
  usleep(100000);
  list_devices(&counts[1]);
}

void finish(void) {
  CHECK(!pthread_join(rival, NULL));
  CHECK(counts[0] == counts[1] && counts[0] > 2);
  CHECK(!olShutDown());
}
