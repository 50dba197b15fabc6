// Together these reach every call of the back end that can fail.
#include "api/scenarios.h"

CASE(properties) {
  ol_device_info_t names[] = {OL_DEVICE_INFO_NAME, OL_DEVICE_INFO_DRIVER_VERSION, OL_DEVICE_INFO_TIMESTAMP_FREQUENCY,
                              OL_DEVICE_INFO_HARDWARE_PARALLELISM};
  for (int index = 0; index < 4; index++)
    OK(olGetDeviceInfo(gpus[0], names[index], SIZE, received));
}

CASE(prefetch) {
  const void *pageable = sent;
  void *memory = upload(0);
  download(0, memory);
  OK(olMemPrefetch(queues[0], 1, &pageable, &(size_t){SIZE}, OL_MEM_MIGRATION_FLAG_HOST_TO_DEVICE));
  download(0, memory);
  CHECK(!memcmp(sent, received, SIZE));
}

CASE(kernels) {
  ol_program_handle_t program = load(0);
  ol_symbol_handle_t kernel = find(program, "tiled", OL_SYMBOL_KIND_KERNEL);
  uint32_t seven;
  OK(olReadGlobal(find(program, "seven", OL_SYMBOL_KIND_GLOBAL_VARIABLE), sizeof seven, &seven));
  CHECK(seven == 7);
  OK(launch(0, kernel, 0));
  OK(launch(0, kernel, 1 << 10));
  OK(olSyncQueue(queues[0]));
  OK(olDestroyProgram(program));
}

CASE(constructors) {
  OK(launch(0, load_kernel(0, "work"), 0));
  OK(olSyncQueue(queues[0]));
}
