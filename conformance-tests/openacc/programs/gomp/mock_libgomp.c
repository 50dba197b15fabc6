// With LIBRARY, a libgomp whose release is what its version script says. Without, a program that loads the plugin as
// that libgomp would, and uses what is new in version 3.

#ifdef LIBRARY

void GOMP_offload_register_ver(void) {}
void GOMP_target_ext(void) {}
int GOMP_PLUGIN_acc_default_dim(unsigned axis) { return 0; }
long GOMP_PLUGIN_acc_thread(void) { return 1; }

#else

#include "check.h"
#include <dlfcn.h>
#include <stdbool.h>

#define PLUGIN(type, name) ((type(*)())dlsym(plugin, "GOMP_OFFLOAD_" #name))

static void region(int **variables) { *variables[0] += 1; }

int main(int argc, char **argv) {
  CHECK(dlopen(argv[1], RTLD_NOW));
  void *plugin = dlopen(argv[2], RTLD_NOW);
  CHECK(plugin);
  unsigned version = PLUGIN(unsigned, version)();
  printf("version %u\n", version);
  if (version != 3)
    return 0;

  const unsigned unified_address = 0x10, unified_shared_memory = 0x20;
  CHECK(PLUGIN(int, get_num_devices)(unified_address) == 4);
  CHECK(PLUGIN(int, get_num_devices)(unified_shared_memory) == -1);
  CHECK(PLUGIN(bool, init_device)(0));
  int *number = PLUGIN(void *, alloc)(0, sizeof *number), seen = 0;
  int **table = PLUGIN(void *, alloc)(0, sizeof *table);
  CHECK(PLUGIN(bool, memset)(0, number, 1, sizeof *number));
  CHECK(PLUGIN(bool, host2dev)(0, table, &number, sizeof *table));
  // The table is already on the device, and there is no count.
  PLUGIN(void, openacc_exec)(region, (size_t)0, NULL, table, (unsigned[3]){0}, NULL);
  CHECK(PLUGIN(bool, dev2host)(0, &seen, number, sizeof seen) && seen == 0x01010102);
  CHECK(PLUGIN(bool, fini_device)(0));
}

#endif
