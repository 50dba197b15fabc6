// Programs that this runtime cannot run. They are made by standing between the compiler's code and the
// runtime, and changing what it passes. That bypasses the fallback guard, so regions say where they ran.
#include "device.h"

#include <dlfcn.h>
#include <elf.h>
#include <sys/mman.h>

#define IN_THE_RUNTIME(function) ((__typeof__(function) *)dlsym(RTLD_NEXT, #function))

typedef struct {
  int32_t image_count;
  struct { char *start, *end; } *first_image;
} Descriptor;

static void overwrite_constant(void *constant, const void *value, size_t bytes) {
  size_t into_page = (uintptr_t)constant % getpagesize();
  CHECK_EQ(mprotect((char *)constant - into_page, into_page + bytes, PROT_READ | PROT_WRITE | PROT_EXEC), 0);
  memcpy(constant, value, bytes);
}

void __tgt_register_lib(Descriptor *descriptor) {
  char *image = descriptor->first_image->start;
  if (getenv("IMAGE_FOR_AARCH64"))
    overwrite_constant(&((Elf64_Ehdr *)image)->e_machine, &(Elf64_Half){EM_AARCH64}, sizeof(Elf64_Half));
  if (getenv("IMAGE_CUT_SHORT"))
    overwrite_constant(&descriptor->first_image->end, &(char *){image + 200}, sizeof(char *));
  IN_THE_RUNTIME(__tgt_register_lib)(descriptor);
}

static uint32_t forced_version;

// The kernel's arguments begin with their version.
int __tgt_target_kernel(void *location, int64_t device, int teams, int threads, void *key, uint32_t *args) {
  if (forced_version)
    *args = forced_version;
  return IN_THE_RUNTIME(__tgt_target_kernel)(location, device, teams, threads, key, args);
}

static bool region_runs_on_the_host(void) {
  bool on_host;
#pragma omp target map(from : on_host)
  on_host = omp_is_initial_device();
  return on_host;
}

//! needs.kernels = "needed"
CASE(unchanged_it_runs) { CHECK(!region_runs_on_the_host()); }

//! env = { IMAGE_FOR_AARCH64 = "1", OMP_TARGET_OFFLOAD = "mandatory" }
//! status = 1
//! error = ["aarch64", "x86_64"]
//! cpu-only = "it relabels a CPU image"
CASE(an_image_for_another_architecture_under_mandatory) { region_runs_on_the_host(); }

//! env.IMAGE_FOR_AARCH64 = "1"
//! warning = ["aarch64", "x86_64"]
//! cpu-only = "it relabels a CPU image"
CASE(an_image_for_another_architecture_falls_back) {
  for (int round = 0; round < 2; round++)
    CHECK(region_runs_on_the_host());
}

//! env = { IMAGE_CUT_SHORT = "1", OMP_TARGET_OFFLOAD = "mandatory" }
//! status = 1
//! error = []
CASE(a_truncated_image) { region_runs_on_the_host(); }

//! status = 1
//! error = ["version 77"]
CASE(kernel_arguments_from_a_future_compiler) {
  forced_version = 77;
  region_runs_on_the_host();
}
