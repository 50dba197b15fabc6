// A kernel that never ends, and a static object that must not be destroyed under it.
#include <offload/device.h>

#include <unistd.h>

static struct Object {
  volatile bool in_use;
  ~Object() {
    if (in_use)
      __builtin_trap();
  }
} object;

OL_KERNEL(use_object_for_ever, uint32_t *started) {
  object.in_use = true;
  __atomic_store_n(started, 1, __ATOMIC_RELEASE);
  for (;;)
    pause();
}
