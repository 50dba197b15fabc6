// Links as a shared object, but cannot be loaded.
#include <offload/device.h>

void defined_nowhere(void);

OL_KERNEL(call_missing_function) { defined_nowhere(); }
