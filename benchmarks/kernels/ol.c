// The CPU device, with one queue.
#include <offload/OffloadAPI.h>

#include "contender.h"
#include "file.h"

static ol_device_handle_t device;
static ol_queue_handle_t queue;
static ol_symbol_handle_t empty, triads[2], product;
static arrays all;

static void check(ol_result_t result) { expect(result == OL_SUCCESS, result ? result->Details : ""); }

static bool take_first(ol_device_handle_t first, void *unused) {
  device = first;
  return false;
}

bool start(arrays given, const char *kernels_file) {
  all = given;
  size_t size;
  char *image = read_file(kernels_file, &size);
  ol_context_handle_t context;
  ol_program_handle_t program;
  check(olInit(NULL));
  check(olIterateCompatibleDevices(image, size, take_first, NULL));
  check(olCreateContext(1, &device, &context));
  check(olCreateQueue(context, device, &queue));
  check(olCreateProgram(context, device, image, size, &program));
  check(olGetSymbol(program, "empty", OL_SYMBOL_KIND_KERNEL, &empty));
  check(olGetSymbol(program, "triad", OL_SYMBOL_KIND_KERNEL, &triads[false]));
  check(olGetSymbol(program, "masked_triad", OL_SYMBOL_KIND_KERNEL, &triads[true]));
  check(olGetSymbol(program, "product", OL_SYMBOL_KIND_KERNEL, &product));
  return true;
}

void run_empty(size_t groups, size_t group_size) {
  ol_kernel_launch_size_args_t grid = {1, {groups, 1, 1}, {group_size, 1, 1}};
  check(olLaunchKernel(queue, device, empty, &grid, NULL, 0, NULL, NULL));
  check(olSyncQueue(queue));
}

static void run(ol_symbol_handle_t kernel, ol_kernel_launch_size_args_t grid, size_t count) {
  static const size_t sizes[] = {sizeof all.a, sizeof all.b, sizeof all.c, sizeof count};
  check(olLaunchKernel(queue, device, kernel, &grid, NULL, 4, (void *[]){&all.a, &all.b, &all.c, &count}, sizes));
  check(olSyncQueue(queue));
}

void run_triad(size_t length, bool is_masked) {
  run(triads[is_masked], (ol_kernel_launch_size_args_t){1, {length / GROUP, 1, 1}, {GROUP, 1, 1}}, length);
}

void run_product(size_t order) {
  run(product, (ol_kernel_launch_size_args_t){2, {order / TILE, order / TILE, 1}, {TILE, TILE, 1}}, order);
}

void fetch(void) {}
