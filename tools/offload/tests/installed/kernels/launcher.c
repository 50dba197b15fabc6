// Launches kernels.c's kernels from each image that the program is given. It does so in a library's constructor, which
// holds the dynamic loader's lock while other threads run groups.
#include <assert.h>
#include <dlfcn.h>
#include <offload/OffloadAPI.h>
#include <stdio.h>
#include <string.h>

#ifndef LIBRARY
int main(int argc, char **argv) { return !dlopen(argv[1], RTLD_NOW); }
#else
static ol_device_handle_t device;
static ol_program_handle_t program;

static bool take_first(ol_device_handle_t first, void *unused) { return device = first, false; }

static void launch(const char *name, uint32_t groups, uint32_t items, size_t count, void **values, const size_t *sizes) {
  ol_symbol_handle_t kernel;
  assert(!olGetSymbol(program, name, OL_SYMBOL_KIND_KERNEL, &kernel));
  ol_kernel_launch_size_args_t grid = {1, {groups, 1, 1}, {items, 1, 1}, items * sizeof(int)};
  assert(!olLaunchKernel(NULL, device, kernel, &grid, NULL, count, values, sizes));
}

static void check_reverse(void) {
  enum { GROUPS = 500, ITEMS = 50, ALL = GROUPS * ITEMS };
  static int values[ALL];
  for (int i = 0; i < ALL; i++)
    values[i] = i;
  double total = 0;
  launch("reverse", GROUPS, ITEMS, 2, (void *[]){&(int *){values}, &(double *){&total}}, (size_t[]){8, 8});
  for (int i = 0; i < ALL; i++)
    assert(values[i] == i - i % ITEMS + ITEMS - 1 - i % ITEMS);
  assert(total == ALL * (ALL - 1.0) / 2);
}

static void check_declarators(void) {
  long out = 0;
  short numbers[] = {2, 10};
  void *to = &out, *from = numbers, *null = NULL;
  // An argument need not be aligned where the caller keeps it.
  _Alignas(16) char large[17];
  memcpy(large + 1, (long[]){0, 1000}, 16);
  void *values[] = {&to, &from, &null, &from, &from, &(char){100}, large + 1, &null};
  launch("declarators", 1, 1, 8, values, (size_t[]){8, 8, 8, 8, 8, 1, 16, 8});
  assert(out == 1124);
}

__attribute__((constructor)) static void run(int argc, char **argv) {
  assert(!olInit(NULL));
  for (int i = 2; i < argc; i++) {
    static char image[1 << 20];
    size_t size = fread(image, 1, sizeof image, fopen(argv[i], "rb"));
    ol_context_handle_t context;
    assert(!olIterateCompatibleDevices(image, size, take_first, NULL));
    assert(!olCreateContext(1, &device, &context));
    assert(!olCreateProgram(context, device, image, size, &program));
    launch("nothing", 3, 3, 0, NULL, NULL);
    launch("still_nothing", 3, 3, 0, NULL, NULL);
    check_reverse();
    check_declarators();
    if (strstr(argv[i], "-O3")) {
      size_t last = 0;
      launch("far", 5 << 20, 1024, 1, (void *[]){&(size_t *){&last}}, (size_t[]){8});
      assert(last == (5ul << 30) - 1);
    }
    puts("passed");
  }
}
#endif
