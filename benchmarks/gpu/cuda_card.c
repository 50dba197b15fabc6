// Prints the cards as the driver itself sees them, or with --driver only the driver's file.
#define _GNU_SOURCE
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "cuda_driver.h"

static void print_card(int ordinal) {
  CUdevice device;
  char name[256];
  int major, minor;
  CALL(cuDeviceGet, &device, ordinal);
  CALL(cuDeviceGetName, name, sizeof name, device);
  CALL(cuDeviceGetAttribute, &major, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, device);
  CALL(cuDeviceGetAttribute, &minor, CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, device);
  printf("Card %d: %s, sm_%d%d\n", ordinal, name, major, minor);
}

int main(int argc, char **argv) {
  load_driver();
  Dl_info library;
  const char *file = dladdr(driver.cuInit, &library) ? realpath(library.dli_fname, NULL) : NULL;
  if (!file) errx(1, "cannot tell which file the driver is");
  if (argc > 1 && strcmp(argv[1], "--driver") == 0) return puts(file) == EOF;

  int version, count;
  CALL(cuInit, 0);
  CALL(cuDriverGetVersion, &version);
  printf("Driver: %s, for CUDA %d.%d\n", file, version / 1000, version % 1000 / 10);
  CALL(cuDeviceGetCount, &count);
  for (int ordinal = 0; ordinal < count; ordinal++) print_card(ordinal);
}
