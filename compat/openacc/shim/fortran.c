// The procedures behind gfortran's `openacc` module and openacc_lib.h.
#include <stdint.h>
#include <string.h>

#include "data_routines.h"
#include "runtime.h"

#define R runtime()

int acc_get_num_devices_h_(int *type) { return R->device_count(*type); }
int acc_get_device_type_h_(void) { return R->device_type(); }
int acc_get_device_num_h_(int *type) { return R->device_number(*type); }
void acc_set_device_type_h_(int *type) { R->select("acc_set_device_type", *type, NULL); }
void acc_set_device_num_h_(int *number, int *type) { R->select("acc_set_device_num", *type, number); }
void acc_init_h_(int *type) { R->init("acc_init", *type, NULL); }
void acc_shutdown_h_(int *type) { R->shut_down("acc_shutdown", *type, NULL); }
int acc_on_device_h_(int *type) { return R->on_device(*type); }

// These two take their numbers by value.
size_t acc_get_property_h_(int number, int type, int property) { return R->property(number, type, property); }

void acc_get_property_string_h_(int number, int type, int property, char *string, size_t length) {
  const char *text = R->property_text(number, type, property);
  memset(string, ' ', length);
  if (text) memcpy(string, text, strnlen(text, length));
}

int acc_async_test_h_(int *queue) { return R->test("acc_async_test", queue, NULL); }
int acc_async_test_all_h_(void) { return R->test("acc_async_test_all", NULL, NULL); }
void acc_wait_h_(int *queue) { R->wait("acc_wait", queue, SYNCHRONOUS, NULL); }
void acc_wait_async_h_(int *queue, int *async) { R->wait("acc_wait_async", queue, *async, NULL); }
void acc_wait_all_h_(void) { R->wait("acc_wait_all", NULL, SYNCHRONOUS, NULL); }
void acc_wait_all_async_h_(int *async) { R->wait("acc_wait_all_async", NULL, *async, NULL); }

// What OpenACC 3.3 has and the module lacks. A program calls these as external procedures, with default integers.
void acc_init_device_(int *number, int *type) { R->init("acc_init_device", *type, number); }
void acc_shutdown_device_(int *number, int *type) { R->shut_down("acc_shutdown_device", *type, number); }
int acc_get_default_async_(void) { return R->default_async(); }
void acc_set_default_async_(int *async) { R->set_default_async(*async); }
int acc_async_test_device_(int *queue, int *device) { return R->test("acc_async_test_device", queue, device); }
int acc_async_test_all_device_(int *device) { return R->test("acc_async_test_all_device", NULL, device); }
void acc_wait_device_(int *queue, int *device) { R->wait("acc_wait_device", queue, SYNCHRONOUS, device); }
void acc_wait_all_device_(int *device) { R->wait("acc_wait_all_device", NULL, SYNCHRONOUS, device); }
void acc_wait_all_device_async_(int *async, int *device) { R->wait("acc_wait_all_device_async", NULL, *async, device); }

void acc_wait_device_async_(int *queue, int *async, int *device) {
  R->wait("acc_wait_device_async", queue, *async, device);
}

// Fortran counts from 1.
static int position(int index) { return index < 0 ? index : index + 1; }
int acc_wait_any_(int *count, int *queues) { return position(R->wait_any("acc_wait_any", *count, queues, NULL)); }

int acc_wait_any_device_(int *count, int *queues, int *device) {
  return position(R->wait_any("acc_wait_any_device", *count, queues, device));
}

void acc_memcpy_d2d_(void *to, void *from, int *size, int *to_device, int *from_device) {
  R->copy_between("acc_memcpy_d2d", to, from, *size, *to_device, *from_device, SYNCHRONOUS);
}

void acc_memcpy_d2d_async_(void *to, void *from, int *size, int *to_device, int *from_device, int *async) {
  R->copy_between("acc_memcpy_d2d_async", to, from, *size, *to_device, *from_device, *async);
}

// gfortran's array descriptor, as it has been since GCC 8.
struct array {
  void *data;
  ptrdiff_t offset;
  size_t element_size;
  int version;
  signed char rank, type;
  short attribute;
  ptrdiff_t span;
  struct {
    ptrdiff_t stride, lower, upper;
  } axes[];
};

// The module declares these arrays contiguous.
static size_t size_of(const struct array *array) {
  size_t size = array->element_size;
  for (int axis = 0; axis < array->rank; axis++) {
    ptrdiff_t extent = array->axes[axis].upper - array->axes[axis].lower + 1;
    size *= extent > 0 ? extent : 0;
  }
  return size;
}

int acc_is_present_32_h_(void *host, int32_t *size) { return R->is_present(host, *size); }
int acc_is_present_64_h_(void *host, int64_t *size) { return R->is_present(host, *size); }
int acc_is_present_array_h_(struct array *array) { return R->is_present(array->data, size_of(array)); }

#define FORMS(name, action, kind, queue, ...)                                                                  \
  void name##_32_h_(void *host, int32_t *size __VA_ARGS__) { R->data(#name, action, kind, host, *size, queue); } \
  void name##_64_h_(void *host, int64_t *size __VA_ARGS__) { R->data(#name, action, kind, host, *size, queue); } \
  void name##_array_h_(struct array *array __VA_ARGS__) { R->data(#name, action, kind, array->data, size_of(array), queue); }
#define BLOCKING(name, action, kind) FORMS(name, action, kind, SYNCHRONOUS, )
#define QUEUED(name, action, kind) FORMS(name##_async, action, kind, *async, , int *async)

ENTERING(BLOCKING)
LEAVING_OR_UPDATING(BLOCKING)
WITH_ASYNC(QUEUED)
