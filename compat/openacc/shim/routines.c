// The OpenACC 3.3 runtime API for C and C++.
#include "data_routines.h"
#include "runtime.h"

#define R runtime()

int acc_get_num_devices(int type) { return R->device_count(type); }
int acc_get_device_type(void) { return R->device_type(); }
int acc_get_device_num(int type) { return R->device_number(type); }
void acc_set_device_type(int type) { R->select(__func__, type, NULL); }
void acc_set_device_num(int number, int type) { R->select(__func__, type, &number); }
void acc_init(int type) { R->init(__func__, type, NULL); }
void acc_init_device(int number, int type) { R->init(__func__, type, &number); }
void acc_shutdown(int type) { R->shut_down(__func__, type, NULL); }
void acc_shutdown_device(int number, int type) { R->shut_down(__func__, type, &number); }
size_t acc_get_property(int number, int type, int property) { return R->property(number, type, property); }
const char *acc_get_property_string(int number, int type, int property) { return R->property_text(number, type, property); }
int acc_on_device(int type) { return R->on_device(type); }

int acc_get_default_async(void) { return R->default_async(); }
void acc_set_default_async(int async) { R->set_default_async(async); }
int acc_async_test(int queue) { return R->test(__func__, &queue, NULL); }
int acc_async_test_device(int queue, int device) { return R->test(__func__, &queue, &device); }
int acc_async_test_all(void) { return R->test(__func__, NULL, NULL); }
int acc_async_test_all_device(int device) { return R->test(__func__, NULL, &device); }
void acc_wait(int queue) { R->wait(__func__, &queue, SYNCHRONOUS, NULL); }
void acc_async_wait(int queue) { R->wait(__func__, &queue, SYNCHRONOUS, NULL); }
void acc_wait_device(int queue, int device) { R->wait(__func__, &queue, SYNCHRONOUS, &device); }
void acc_wait_async(int queue, int async) { R->wait(__func__, &queue, async, NULL); }
void acc_wait_device_async(int queue, int async, int device) { R->wait(__func__, &queue, async, &device); }
void acc_wait_all(void) { R->wait(__func__, NULL, SYNCHRONOUS, NULL); }
void acc_async_wait_all(void) { R->wait(__func__, NULL, SYNCHRONOUS, NULL); }
void acc_wait_all_device(int device) { R->wait(__func__, NULL, SYNCHRONOUS, &device); }
void acc_wait_all_async(int async) { R->wait(__func__, NULL, async, NULL); }
void acc_wait_all_device_async(int async, int device) { R->wait(__func__, NULL, async, &device); }
int acc_wait_any(int count, int queues[]) { return R->wait_any(__func__, count, queues, NULL); }
int acc_wait_any_device(int count, int queues[], int device) { return R->wait_any(__func__, count, queues, &device); }

void *acc_malloc(size_t size) { return R->allocate(size); }
void acc_free(void *device) { R->free(device); }
void acc_map_data(void *host, void *device, size_t size) { R->map(host, device, size); }
void acc_unmap_data(void *host) { R->unmap(host); }
void *acc_deviceptr(void *host) { return R->device_address(host); }
void *acc_hostptr(void *device) { return R->host_address(device); }
int acc_is_present(void *host, size_t size) { return R->is_present(host, size); }

#define GIVING_ADDRESS(name, action, kind) \
  void *name(void *host, size_t size) { return R->data(__func__, action, kind, host, size, SYNCHRONOUS); }
#define GIVING_NOTHING(name, action, kind) \
  void name(void *host, size_t size) { R->data(__func__, action, kind, host, size, SYNCHRONOUS); }
#define QUEUED(name, action, kind) \
  void name##_async(void *host, size_t size, int async) { R->data(__func__, action, kind, host, size, async); }

ENTERING(GIVING_ADDRESS)
LEAVING_OR_UPDATING(GIVING_NOTHING)
WITH_ASYNC(QUEUED)

#define POINTER(name, action, kind)                                                     \
  void name(void **pointer) { R->data(__func__, action, kind, pointer, 0, SYNCHRONOUS); } \
  void name##_async(void **pointer, int async) { R->data(__func__, action, kind, pointer, 0, async); }

POINTER(acc_attach, ENTER, ATTACH)
POINTER(acc_detach, EXIT, DETACH)
POINTER(acc_detach_finalize, EXIT, FORCE | DETACH)

#define COPY(name, kind)                                                                          \
  void name(void *to, void *from, size_t size) { R->copy(__func__, kind, to, from, size, SYNCHRONOUS); } \
  void name##_async(void *to, void *from, size_t size, int async) { R->copy(__func__, kind, to, from, size, async); }

COPY(acc_memcpy_to_device, TO)
COPY(acc_memcpy_from_device, FROM)
COPY(acc_memcpy_device, CREATE)

void acc_memcpy_d2d(void *to, void *from, size_t size, int to_device, int from_device) {
  R->copy_between(__func__, to, from, size, to_device, from_device, SYNCHRONOUS);
}

void acc_memcpy_d2d_async(void *to, void *from, size_t size, int to_device, int from_device, int async) {
  R->copy_between(__func__, to, from, size, to_device, from_device, async);
}

// The answers for a device that is not NVIDIA's. Without them libgomp would answer, and start its own devices.
void *acc_get_current_cuda_device(void) { return NULL; }
void *acc_get_current_cuda_context(void) { return NULL; }
void *acc_get_cuda_stream(int async) { return NULL; }
int acc_set_cuda_stream(int async, void *stream) { return -1; }
