// Linked between every program and libomptarget. A launch that fails makes the program run the region's
// host version, which computes the same values, so say so where the harness sees it.
// Where kernels are only recorded, the harness has it stop a case that would go on to check their work.
#include <stdatomic.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

typedef int Launch(void *location, int64_t device, int teams, int threads, void *key, void *args);

Launch __real___tgt_target_kernel;

__attribute__((visibility("hidden"))) int
__wrap___tgt_target_kernel(void *location, int64_t device, int teams, int threads, void *key, void *args) {
  static atomic_flag said = ATOMIC_FLAG_INIT;
  int failed = __real___tgt_target_kernel(location, device, teams, threads, key, args);
  if (failed && !atomic_flag_test_and_set(&said))
    dprintf(STDOUT_FILENO, "fell back to the host\n");
  if (!failed && getenv("TEST_STOPS_AFTER_LAUNCH"))
    _exit(77);
  return failed;
}
