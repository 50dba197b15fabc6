// Work on many server ranks.
#include "client.h"

// Every rank's kernel has started before any may end.
CASE(all_at_once) {
  uint64_t *releases[64];
  int ranks = device_count - 1;
  for (int index = 0; index < ranks; index++) {
    releases[index] = occupy(use(index), "linger");
    printf("peer: %s\n", use(index)->peer);
    print_server(use(index));
  }
  for (int index = 0; index < ranks; index++) {
    put(use(index), releases[index], 1);
    OK(olSyncQueue(use(index)->queue));
    check_works(use(index));
  }
}

// The lengths cross the limits of MPI's small and large messages, and add up to many windows of small ones.
CASE(copies_of_many_lengths) {
  enum { MOST = 40 << 10 };
  static char source[MOST + 256], copy[MOST];
  device_t *device = use(0);
  char *far = allocate(device, MOST);
  for (size_t index = 0; index < sizeof source; index++)
    source[index] = index % 251;
  for (size_t length = 1, turn = 0; length < MOST; length += length > 3950 && length < 4150 ? 1 : 127, turn++) {
    OK(olMemcpy(device->queue, far, device->handle, source + turn % 251, NULL, length));
    OK(olMemcpy(device->queue, copy, NULL, far, device->handle, length));
    OK(olSyncQueue(device->queue));
    CHECK(!memcmp(copy, source + turn % 251, length));
  }
}
