// A program is a set of cases, of which its argument names one. With no argument it runs them all.
#include <offload/openacc.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// GCC does not count a data clause as a use.
#pragma GCC diagnostic ignored "-Wunused-variable"

#define CHECK(condition) \
  ((condition) ? (void)0 : (fprintf(stderr, "%s:%d: failed: %s\n", __FILE__, __LINE__, #condition), exit(2)))

// What new device memory holds.
#define UNSET 0x7b7b7b7b

static const char *wanted_case;
static int cases_run;

#define START(argc, argv) wanted_case = (argc) > 1 ? (argv)[1] : NULL
#define RUN(name) (!wanted_case || !strcmp(wanted_case, #name) ? (name(), (void)cases_run++) : (void)0)
#define FINISH() (printf("%d cases passed\n", cases_run), cases_run == 0)

// What the device has in the copy of an int.
static inline int on_device(int *host) {
  int value;
  acc_memcpy_from_device(&value, acc_deviceptr(host), sizeof value);
  return value;
}
