// Two GPUs in one context, with a queue on each.
#pragma once

#include "cases.h"
#include <offload/OffloadAPI.h>
#include <setjmp.h>

// The status of a case that met an error, and passed when it was run again after olShutDown.
enum { RECOVERED = 3 };

static ol_device_handle_t host, gpus[2];
static ol_context_handle_t context;
static ol_queue_handle_t queues[2];
static jmp_buf on_error;

#define OK(call) ok(call, #call)

static inline void ok(ol_result_t result, const char *call) {
  if (result) {
    fprintf(stderr, "error: %s: %s\n", call, result->Details);
    longjmp(on_error, 1);
  }
}

// Prints the error's text for the test to read.
#define FAILS(code, call)                                                      \
  do {                                                                         \
    ol_result_t result = call;                                                 \
    printf("refused: %s\n", result ? result->Details : "no");                  \
    CHECK(result && result->Code == OL_ERRC_##code);                           \
  } while (0)

static inline void *allocate(int gpu, ol_alloc_type_t type, size_t size) {
  void *address;
  if (type == OL_ALLOC_TYPE_HOST)
    OK(olMemAllocHost(context, gpus[gpu], size, &address));
  else
    OK(olMemAlloc(context, gpus[gpu], type, size, &address));
  return address;
}

static inline ol_program_handle_t load(int gpu) {
  ol_program_handle_t program;
  file_t image = read_file(0);
  OK(olCreateProgram(context, gpus[gpu], image.bytes, image.size, &program));
  return program;
}

static inline ol_symbol_handle_t find(ol_program_handle_t program, const char *name, ol_symbol_kind_t kind) {
  ol_symbol_handle_t symbol;
  OK(olGetSymbol(program, name, kind, &symbol));
  return symbol;
}

static inline ol_symbol_handle_t load_kernel(int gpu, const char *name) {
  return find(load(gpu), name, OL_SYMBOL_KIND_KERNEL);
}

static inline ol_result_t launch(int gpu, ol_symbol_handle_t kernel, size_t shared) {
  ol_kernel_launch_size_args_t size = {1, {2, 1, 1}, {32, 1, 1}, shared};
  return olLaunchKernel(queues[gpu], gpus[gpu], kernel, &size, NULL, 0, NULL, NULL);
}

static bool note_device(ol_device_handle_t device, void *count) {
  ol_device_type_t type;
  CHECK(!olGetDeviceInfo(device, OL_DEVICE_INFO_TYPE, sizeof type, &type));
  if (type == OL_DEVICE_TYPE_HOST)
    host = device;
  if (type == OL_DEVICE_TYPE_GPU)
    gpus[(*(int *)count)++] = device;
  return true;
}

static bool print_reason(ol_platform_handle_t platform, void *unused) {
  char reason[1024] = "";
  if (!olGetPlatformInfo(platform, OL_PLATFORM_INFO_UNAVAILABLE_REASON, sizeof reason, reason) && *reason)
    fprintf(stderr, "error: %s\n", reason);
  return true;
}

static inline void start(void) {
  int count = 0;
  OK(olInit(NULL));
  OK(olIterateDevices(note_device, &count));
  if (count < 2) {
    OK(olIteratePlatforms(print_reason, NULL));
    longjmp(on_error, 1);
  }
  OK(olCreateContext(2, gpus, &context));
  for (int gpu = 0; gpu < 2; gpu++)
    OK(olCreateQueue(context, gpus[gpu], &queues[gpu]));
}

// Whatever a case leaves behind, and whatever failed, olShutDown must release.
int main(int count, char **arguments) {
  static int errors;
  if (setjmp(on_error)) {
    CHECK(!olShutDown());
    if (++errors == 2)
      return 1;
  }
  start();
  mark("started");
  run_case(arguments);
  mark("end");
  CHECK(!olShutDown());
  return errors ? RECOVERED : 0;
}
