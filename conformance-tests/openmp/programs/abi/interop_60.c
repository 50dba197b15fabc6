// The interop entry points of OpenMP 6.0, called as a compiler newer than any that is installed would.
#include "device.h"

enum { TARGET, TARGETSYNC };
enum { IMPLICIT = 0x1, DEPEND_IN = 0x1 };

typedef struct {
  uint32_t version, flags;
  int32_t thread;
} Caller;

typedef struct {
  void *address;
  size_t size;
  uint8_t flags;
} Dependence;

typedef struct {
  int32_t count, unaliased_count;
  Dependence *list, *unaliased;
} Dependences;

int32_t __kmpc_global_thread_num(void *);
omp_interop_t __tgt_interop_get(void *, int32_t kind, int64_t device, int32_t preference_count,
                                void *preferences, Caller *, Dependences *);
int __tgt_interop_use60(void *, omp_interop_t, Caller *, Dependences *);
int __tgt_interop_release(void *, omp_interop_t, Caller *, Dependences *);
void __tgt_target_sync(void *, int32_t thread, void *task, void *event);
int ompx_interop_add_completion_callback(omp_interop_t, void (*)(omp_interop_t, void *), void *data);

#define CALLER(flags) (&(Caller){0, flags, __kmpc_global_thread_num(NULL)})

static omp_interop_t get(int kind, int device, int flags, Dependences *after) {
  omp_interop_t object = __tgt_interop_get(NULL, kind, device, 0, NULL, CALLER(flags), after);
  CHECK(object != omp_interop_none);
  return object;
}

static void count_call(omp_interop_t object, void *calls) { ++*(int *)calls; }

//! skip-on.amdgpu = "HSA has no stream to hand out"
CASE(only_targetsync_has_a_queue) {
  omp_set_default_device(NTH_DEVICE(2));
  omp_interop_t plain = get(TARGET, SECOND, 0, NULL), sync = get(TARGETSYNC, -1, 0, NULL);
  CHECK_EQ(omp_get_interop_int(plain, omp_ipr_device_num, NULL), SECOND);
  CHECK_EQ(omp_get_interop_int(sync, omp_ipr_device_num, NULL), NTH_DEVICE(2));
  CHECK(!omp_get_interop_ptr(plain, omp_ipr_targetsync, NULL));
  CHECK(omp_get_interop_ptr(sync, omp_ipr_targetsync, NULL));
  CHECK_EQ(__tgt_interop_release(NULL, plain, CALLER(0), NULL), 0);
  CHECK_EQ(__tgt_interop_release(NULL, sync, CALLER(0), NULL), 0);
}

CASE(no_object_cannot_be_used) {
  CHECK(__tgt_interop_use60(NULL, omp_interop_none, CALLER(0), NULL) != 0);
  CHECK(__tgt_interop_release(NULL, omp_interop_none, CALLER(0), NULL) != 0);
}

static void increment_later(int *value) {
#pragma omp task depend(inout : *value)
  {
    usleep(20000);
    ++*value;
  }
}

CASE(each_call_waits_for_its_dependences) {
  int value = 0;
  Dependence read = {&value, sizeof value, DEPEND_IN};
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    increment_later(&value);
    omp_interop_t object = get(TARGETSYNC, 0, 0, &(Dependences){1, .list = &read});
    CHECK_EQ(value, 1);
    increment_later(&value);
    CHECK_EQ(__tgt_interop_use60(NULL, object, CALLER(0), &(Dependences){0, 1, .unaliased = &read}), 0);
    CHECK_EQ(value, 2);
    increment_later(&value);
    CHECK_EQ(__tgt_interop_release(NULL, object, CALLER(0), &(Dependences){1, .list = &read}), 0);
    CHECK_EQ(value, 3);
  }
}

CASE(a_completion_callback_runs_once) {
  int calls = 0;
  omp_interop_t object = get(TARGETSYNC, 0, 0, NULL);
  CHECK_EQ(ompx_interop_add_completion_callback(object, count_call, &calls), 0);
  for (int round = 0; round < 2; round++) {
    CHECK_EQ(__tgt_interop_use60(NULL, object, CALLER(0), NULL), 0);
    CHECK_EQ(calls, 1);
  }
  CHECK_EQ(ompx_interop_add_completion_callback(object, count_call, &calls), 0);
  CHECK_EQ(__tgt_interop_release(NULL, object, CALLER(0), NULL), 0);
  CHECK_EQ(calls, 2);
}

CASE(a_thread_keeps_its_implicit_object_for_each_device) {
  int calls = 0;
  omp_interop_t object = get(TARGETSYNC, 0, IMPLICIT, NULL);
  CHECK(get(TARGETSYNC, 0, IMPLICIT, NULL) == object);
  CHECK_EQ(get(TARGETSYNC, SECOND, IMPLICIT, NULL) == object, SECOND == 0);
  CHECK_EQ(ompx_interop_add_completion_callback(object, count_call, &calls), 0);
  __tgt_target_sync(NULL, __kmpc_global_thread_num(NULL), NULL, NULL);
  CHECK_EQ(calls, 1);
}

//! status = 1
//! error = ["interop", "99"]
CASE(an_unknown_device_ends_the_program) { get(TARGET, 99, 0, NULL); }
