#include <offload/device.h>

#include <unistd.h>

OL_KERNEL(wait_until_set, uint32_t *word) {
  while (!__atomic_load_n(word, __ATOMIC_ACQUIRE))
    usleep(1000);
}
