// What liboffload-acc asks of the OpenACC runtime, which lies in libomptarget. src/entries.rs is the other side.
// A change here needs a new number in the name of the entry point.
#pragma once

#include <stdbool.h>
#include <stddef.h>

#define ENTRY_POINT "__offload_openacc_1"

enum { SYNCHRONOUS = -2 };

// GCC's map kinds, as far as routines need them.
enum { CREATE = 0, TO = 1, FROM = 2, DELETE_ALL = 7, RELEASE = 0x17, ATTACH = 0x50, DETACH = 0x51, FORCE = 0x80 };

enum action { DATA_START, DATA_END, ENTER, EXIT, ENTER_OR_EXIT, UPDATE, DECLARE, WAIT };

struct directive {
  int flags, async;
  size_t count;
  void **addresses;
  const size_t *sizes;
  const unsigned short *kinds;
  size_t wait_count;
  const int *waits;
};

// A `const char *` that comes first is the routine's name, for messages.
struct runtime {
  void (*compute)(const struct directive *, void (*region)(void *), const int dimensions[3]);
  void (*directive)(const struct directive *, enum action);
  void *(*data)(const char *, enum action, int kind, void *host, size_t size, int async);

  int (*device_count)(int type);
  int (*device_type)(void);
  int (*device_number)(int type);
  void (*select)(const char *, int type, const int *number);
  void (*init)(const char *, int type, const int *number);
  void (*shut_down)(const char *, int type, const int *number);
  size_t (*property)(int number, int type, int property);
  const char *(*property_text)(int number, int type, int property);
  bool (*on_device)(int type);

  int (*default_async)(void);
  void (*set_default_async)(int async);
  // No queue means all of them, and no device the current one.
  bool (*test)(const char *, const int *queue, const int *device);
  void (*wait)(const char *, const int *queue, int async, const int *device);
  int (*wait_any)(const char *, int count, const int *queues, const int *device);

  void *(*allocate)(size_t size);
  void (*free)(void *device);
  void (*map)(void *host, void *device, size_t size);
  void (*unmap)(void *host);
  void *(*device_address)(void *host);
  void *(*host_address)(void *device);
  bool (*is_present)(void *host, size_t size);
  // The kind is TO, FROM, or CREATE for a copy within the device.
  void (*copy)(const char *, int kind, void *to, const void *from, size_t size, int async);
  void (*copy_between)(const char *, void *to, const void *from, size_t size, int to_device, int from_device, int async);

  void (*subscribe)(bool is_added, int event, void (*callback)(void), int how);
};

// Loads the runtime when it is first called, and ends the program if it cannot.
__attribute__((visibility("hidden"))) const struct runtime *runtime(void);
