// Every device, each with a context and a queue of its own. The case's one file is the image of kernels.c.
#pragma once

#include "cases.h"
#include <offload/OffloadAPI.h>
#include <unistd.h>

typedef struct {
  ol_device_handle_t handle;
  ol_context_handle_t context;
  ol_queue_handle_t queue;
  ol_program_handle_t program;
  // Empty for a device of this process.
  char peer[1024];
} device_t;

// The peers' come first, and the last is this process's.
static device_t devices[64];
static int device_count;

#define OK(call) ok(call, #call)

static inline void ok(ol_result_t result, const char *call) {
  if (result) {
    fprintf(stderr, "error: %s: %s\n", call, result->Details);
    exit(1);
  }
}

// Prints the error's text on one line, for the test to read.
static inline void report(ol_result_t result) {
  CHECK(result);
  flockfile(stdout);
  printf("failed: ");
  for (const char *letter = result->Details; *letter; letter++)
    putchar(*letter == '\n' ? ' ' : *letter);
  printf("\n");
  funlockfile(stdout);
  CHECK(result->Code == OL_ERRC_BACKEND_FAILURE);
}

// Tells the test how far the case is, and waits until it may go on.
static inline void stop_at(const char *name) {
  printf("at %s\n", name);
  CHECK(getchar() == '\n');
}

static inline device_t *use(int index) {
  CHECK(index < device_count);
  device_t *device = &devices[index];
  if (!device->context) {
    OK(olCreateContext(1, &device->handle, &device->context));
    OK(olCreateQueue(device->context, device->handle, &device->queue));
  }
  return device;
}

static inline ol_result_t try_load(device_t *device, ol_program_handle_t *program) {
  static file_t image;
  if (!image.bytes)
    image = read_file(0);
  return olCreateProgram(device->context, device->handle, image.bytes, image.size, program);
}

static inline ol_symbol_handle_t kernel(device_t *device, const char *name) {
  ol_symbol_handle_t symbol;
  if (!device->program)
    OK(try_load(device, &device->program));
  OK(olGetSymbol(device->program, name, OL_SYMBOL_KIND_KERNEL, &symbol));
  return symbol;
}

// With a null queue it blocks.
#define LAUNCH(device, queue, name, ...) launch(device, queue, kernel(device, name), (uint64_t[3]){__VA_ARGS__})
#define WORD(pointer) ((uint64_t)(pointer))

static inline ol_result_t launch(device_t *device, ol_queue_handle_t queue, ol_symbol_handle_t symbol, uint64_t *words) {
  bool yes = true;
  ol_kernel_launch_size_args_t size = {1, {1, 1, 1}, {1, 1, 1}, 0};
  ol_kernel_launch_prop_t properties[] = {{OL_KERNEL_LAUNCH_PROP_TYPE_WORD_ARGUMENTS, &yes}, {0}};
  void *arguments[] = {&words[0], &words[1], &words[2]};
  return olLaunchKernel(queue, device->handle, symbol, &size, properties, 3, arguments, (size_t[]){8, 8, 8});
}

static inline void *allocate(device_t *device, size_t size) {
  void *address;
  OK(olMemAlloc(device->context, device->handle, OL_ALLOC_TYPE_DEVICE, size, &address));
  return address;
}

static inline void put(device_t *device, uint64_t *place, uint64_t value) {
  OK(olMemcpy(NULL, place, device->handle, &value, NULL, sizeof value));
}

static inline uint64_t get(device_t *device, uint64_t *place) {
  uint64_t value;
  OK(olMemcpy(NULL, &value, NULL, place, device->handle, sizeof value));
  return value;
}

static inline void check_works(device_t *device) {
  uint64_t *words = allocate(device, 16);
  put(device, words + 1, 21);
  OK(LAUNCH(device, device->queue, "add", WORD(words), WORD(words + 1), WORD(words + 1)));
  OK(olSyncQueue(device->queue));
  CHECK(get(device, words) == 42);
  OK(olMemFree(device->context, words));
}

static inline void print_server(device_t *device) {
  uint64_t *process = allocate(device, 8);
  OK(LAUNCH(device, NULL, "find_process", WORD(process)));
  printf("server: %lu\n", get(device, process));
}

// Returns once `linger` or `spin` is running on the device's queue. Setting the word that it gives ends the kernel.
static inline uint64_t *occupy(device_t *device, const char *name) {
  uint64_t *flags = allocate(device, 16);
  put(device, flags, 0);
  put(device, flags + 1, 0);
  OK(LAUNCH(device, device->queue, name, WORD(flags)));
  while (!get(device, flags))
    usleep(1000);
  return flags + 1;
}

static bool note_device(ol_device_handle_t handle, void *unused) {
  device_t *device = &devices[device_count++];
  *device = (device_t){handle};
  OK(olGetDeviceInfo(handle, OL_DEVICE_INFO_PEER, sizeof device->peer, device->peer));
  return true;
}

static inline void start(void) {
  device_count = 0;
  OK(olInit(NULL));
  OK(olIterateDevices(note_device, NULL));
}

int main(int count, char **arguments) {
  setvbuf(stdout, NULL, _IOLBF, 0);
  start();
  run_case(arguments);
  // After a peer has failed, it may say so once more.
  olShutDown();
}
