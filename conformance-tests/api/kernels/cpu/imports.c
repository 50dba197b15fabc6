// Links as a shared object, but loads only if the caller supplies what it leaves undefined.
#include <offload/device.h>

extern uint32_t supplied_variable;
uint32_t supplied_function(void);
int getpid(void);

uint32_t seen_by_constructor;

__attribute__((constructor)) static void construct(void) { seen_by_constructor = supplied_function(); }

OL_KERNEL(use_imports, uint32_t *out) {
  out[0] = supplied_variable;
  out[1] = supplied_function();
  out[2] = getpid();
}
