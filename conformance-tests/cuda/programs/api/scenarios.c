// Together these reach every driver call of the back end. Each checks its results, so a lost error shows.
#include "api/scenarios.h"

CASE(reservation) {
  void *start;
  OK(olMemReserve(context, gpus[0], NULL, 8 << 20, &start));
  void *memory = upload(0);
  download(0, memory);
  CHECK(memory == start && !memcmp(sent, received, SIZE));
}

CASE(kernels) {
  ol_program_handle_t program = load(0);
  ol_symbol_handle_t kernel = find(program, "tiled", OL_SYMBOL_KIND_KERNEL);
  ol_kernel_launch_size_args_t size = {1, {2, 1, 1}, {32, 1, 1}, 0};
  ol_kernel_launch_prop_t cooperative[] = {{OL_KERNEL_LAUNCH_PROP_TYPE_IS_COOPERATIVE, &(bool){true}},
                                           OL_KERNEL_LAUNCH_PROP_END};
  size_t threads;
  uint32_t seven;
  OK(olCalculateOptimalOccupancy(gpus[0], kernel, 0, &threads));
  OK(olReadGlobal(find(program, "seven", OL_SYMBOL_KIND_GLOBAL_VARIABLE), sizeof seven, &seven));
  CHECK(threads == 1024 && seven == 7);
  OK(launch(0, kernel, 100 << 10));
  OK(olLaunchKernel(queues[0], gpus[0], kernel, &size, cooperative, 0, NULL, NULL));
  OK(olDestroyProgram(program));
  OK(olSyncQueue(queues[0]));
}

CASE(linking) {
  file_t caller = read_file(0), callee = read_file(1);
  ol_module_t modules[] = {{caller.bytes, caller.size}, {callee.bytes, callee.size}};
  ol_program_handle_t program;
  OK(olBuildProgram(context, gpus[0], 2, modules, 0, NULL, &program));
  OK(launch(0, find(program, "caller", OL_SYMBOL_KIND_KERNEL), 0));
  OK(olSyncQueue(queues[0]));
}

CASE(constructors) {
  OK(launch(0, load_kernel(0, "work"), 0));
  OK(olSyncQueue(queues[0]));
}
