// What imports.c lacks, for a device that cannot call into the suite's own process.
#include <stdint.h>

uint32_t variable_5 = 5, variable_6 = 6, variable_9 = 9;

uint32_t function_5(void) { return 5; }
uint32_t function_6(void) { return 6; }
uint32_t function_9(void) { return 9; }
