// Grants, locks, staging and fills.
#include "api/client.h"

// Several staging buffers, and not a whole number of them.
enum { LARGE = (20 << 20) + 3, SMALL = 1000 };

static unsigned char *numbered(size_t size) {
  unsigned char *bytes = malloc(size);
  for (size_t index = 0; index < size; index++)
    bytes[index] = index % 251;
  return bytes;
}

static unsigned char *download(int gpu, void *memory, size_t size) {
  unsigned char *bytes = calloc(size, 1);
  OK(olMemcpy(queues[gpu], bytes, host, memory, gpus[gpu], size));
  OK(olSyncQueue(queues[gpu]));
  return bytes;
}

CASE(pageable) {
  unsigned char *sent = numbered(LARGE), *memory = allocate(0, OL_ALLOC_TYPE_DEVICE, LARGE);
  OK(olMemcpy(queues[0], memory, gpus[0], sent, host, LARGE));
  CHECK(!memcmp(download(0, memory, LARGE), sent, LARGE));
}

CASE(locked) {
  unsigned char *buffer = numbered(SMALL), *memory = allocate(1, OL_ALLOC_TYPE_DEVICE, SMALL);
  void *first, *second;
  OK(olMemRegister(gpus[0], buffer, SMALL, OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY, &first));
  OK(olMemRegister(gpus[1], buffer, SMALL, OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY, &second));
  CHECK(first == second && first != buffer);
  OK(olMemUnregister(gpus[0], buffer, OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY));
  OK(olMemcpy(queues[1], memory, gpus[1], buffer + 100, host, 10));
  OK(olMemcpy(queues[1], buffer + 1, host, memory, gpus[1], 10));
  OK(olSyncQueue(queues[1]));
  CHECK(buffer[0] == 0 && buffer[1] == 100 && buffer[10] == 109 && buffer[11] == 11);
  OK(olMemUnregister(gpus[1], buffer, OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY));
}

// Memory that was allocated for one device goes to a kernel and a copy on the other.
CASE(grants) {
  ol_alloc_type_t types[] = {OL_ALLOC_TYPE_HOST, OL_ALLOC_TYPE_MANAGED};
  ol_kernel_launch_size_args_t size = {1, {1, 1, 1}, {1, 1, 1}, 0};
  for (int index = 0; index < 2; index++) {
    char *shared = allocate(0, types[index], 1), *memory = allocate(1, OL_ALLOC_TYPE_DEVICE, 1);
    *shared = 9;
    OK(olLaunchKernel(queues[1], gpus[1], load_kernel(1, "store"), &size, NULL, 2, (void *[]){&shared, shared},
                      (size_t[]){8, 1}));
    OK(olMemcpy(queues[1], memory, gpus[1], shared, host, 1));
    CHECK(*download(1, memory, 1) == 9);
  }
}

// No call can grant a peer a program's variable.
CASE(global_to_peer) {
  void *seven, *memory = allocate(1, OL_ALLOC_TYPE_DEVICE, 4);
  ol_symbol_handle_t symbol = find(load(0), "seven", OL_SYMBOL_KIND_GLOBAL_VARIABLE);
  OK(olGetSymbolInfo(symbol, OL_SYMBOL_INFO_GLOBAL_VARIABLE_ADDRESS, sizeof seven, &seven));
  OK(olMemcpy(queues[1], memory, gpus[1], seven, gpus[0], 4));
  CHECK(*download(1, memory, 4) == 7);
}

// The range starts at an odd address, and the bytes around it must stay.
CASE(odd_fills) {
  size_t patterns[] = {1, 3, 4, 1000}, size = 300000;
  ol_alloc_type_t types[] = {OL_ALLOC_TYPE_DEVICE, OL_ALLOC_TYPE_MANAGED};
  unsigned char *pattern = numbered(1001) + 1;
  for (int index = 0; index < 8; index++) {
    size_t length = patterns[index / 2];
    unsigned char *memory = allocate(0, types[index % 2], size + 2);
    OK(olMemFill(queues[0], memory, 1, "\xff", size + 2));
    OK(olMemFill(queues[0], memory + 1, length, pattern, size));
    unsigned char *filled = download(0, memory, size + 2);
    CHECK(filled[0] == 0xff && filled[size + 1] == 0xff);
    for (size_t start = 0; start < size; start += length)
      CHECK(!memcmp(filled + 1 + start, pattern, length));
  }
}

// The engines take only the first of these pitches.
CASE(rows) {
  unsigned char *sent = numbered(SMALL), *memory = allocate(0, OL_ALLOC_TYPE_DEVICE, SMALL);
  for (size_t pitch = 8; pitch <= 9; pitch++) {
    ol_strided_copy_t box = {sizeof box, 5, 10, 1, pitch, 100, 7, 100};
    OK(olMemcpyStrided(queues[0], memory, gpus[0], sent, host, &box));
    unsigned char *received = download(0, memory, SMALL);
    for (int row = 0; row < 10; row++)
      CHECK(!memcmp(received + row * pitch, sent + row * 7, 5));
  }
}
