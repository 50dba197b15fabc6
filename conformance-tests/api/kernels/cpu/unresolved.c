// Links as a shared object, but cannot be loaded.
#include "kernel.h"

void defined_nowhere(void);

KERNEL_WITHOUT_PARAMETERS(call_missing_function) { defined_nowhere(); }
