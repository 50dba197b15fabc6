// Runs a target region, and prints the number of devices and the file that provided them.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <omp.h>
#include <stdio.h>

int main(void) {
  int offloaded = 0;
#pragma omp target map(from : offloaded)
  offloaded = !omp_is_initial_device();

  Dl_info runtime;
  if (!offloaded || !dladdr(dlsym(RTLD_DEFAULT, "__tgt_target_kernel"), &runtime))
    return 1;
  printf("%d devices from %s\n", omp_get_num_devices(), runtime.dli_fname);
}
