// Threads take random directives and routines on two devices, and each compares its own data with a model of it.
// The case's arguments are the seed, and the steps for each thread.
#include "cases.h"
#include <omp.h>
#include <pthread.h>

enum { THREADS = 4, DEVICES = 2, BLOCKS = 5, LENGTH = 8, SHARED = 3 };
// The model of a device's element that nothing has written.
enum { UNKNOWN = -1 };

typedef struct {
  int references, values[LENGTH];
  // The memory that the block is associated with, which counts for ever.
  int *associated;
} copy_t;

typedef struct {
  unsigned short random[3];
  int index, host[BLOCKS][LENGTH], shared_references[DEVICES][SHARED];
  copy_t copies[DEVICES][BLOCKS];
} model_t;

// Each thread's blocks touch those of the others. The shared ones are mapped by all, and never change.
static int blocks[BLOCKS][THREADS][LENGTH], shared[SHARED][LENGTH];
static int kernels_run;

static int below(model_t *model, int limit) { return nrand48(model->random) % limit; }

static void copy(int *to, const int *from, int first, int count) { memcpy(to + first, from + first, count * sizeof *to); }

static int is_mapped(const copy_t *copy) { return copy->references > 0 || copy->associated; }

static void compare(const int *data, int device, const int *expected) {
  int found[LENGTH];
  CHECK(!omp_target_memcpy(found, omp_get_mapped_ptr(data, device), sizeof found, 0, 0, omp_get_initial_device(), device));
  for (int index = 0; index < LENGTH; index++)
    CHECK(expected[index] == UNKNOWN || found[index] == expected[index]);
}

static void enter(copy_t *own, const int *host) {
  if (!is_mapped(own))
    for (int index = 0; index < LENGTH; index++)
      own->values[index] = host ? host[index] : UNKNOWN;
  own->references += !own->associated;
}

static void leave(copy_t *own, int *host) {
  if (own->references > 0 && --own->references == 0 && host)
    copy(host, own->values, 0, LENGTH);
}

static void step(model_t *model, int depth);

static void step_on_own_data(model_t *model, int device, int depth) {
  int block = below(model, BLOCKS), first = below(model, LENGTH), count = 1 + below(model, LENGTH - first);
  int *data = blocks[block][model->index], *host = model->host[block], value = below(model, 1000);
  copy_t *own = &model->copies[device][block];
  int was_mapped = is_mapped(own), initial = omp_get_initial_device();
  switch (below(model, 13)) {
  case 0:
    enter(own, host);
#pragma omp target enter data map(to : data[ : LENGTH]) device(device)
    break;
  case 1:
    enter(own, NULL);
#pragma omp target enter data map(alloc : data[ : LENGTH]) device(device)
    break;
  case 2:
  case 3:
    leave(own, host);
#pragma omp target exit data map(from : data[ : LENGTH]) device(device)
    break;
  case 4:
    own->references = 0;
#pragma omp target exit data map(delete : data[first : count]) device(device)
    break;
  case 5:
    copy(own->values, host, first, count);
#pragma omp target update to(data[first : count]) device(device)
    break;
  case 6:
    copy(host, own->values, first, was_mapped ? count : 0);
#pragma omp target update from(data[first : count]) device(device)
    break;
  case 7:
    data[first] = host[first] = value;
    break;
  case 8:
#pragma omp target map(data[ : LENGTH]) device(device)
    data[first] = value;
    enter(own, host);
    if (kernels_run)
      own->values[first] = value;
    leave(own, host);
    break;
  case 9:
#pragma omp target data map(always, to : data[ : LENGTH]) device(device)
  {
    enter(own, NULL);
    copy(own->values, host, 0, LENGTH);
    if (depth < 3)
      step(model, depth + 1);
  }
    leave(own, NULL);
    break;
  case 10:
    if (was_mapped) {
      CHECK(!omp_target_memcpy(omp_get_mapped_ptr(data, device), &value, sizeof value, first * sizeof value, 0, device, initial));
      own->values[first] = value;
    }
    break;
  default:
    if (own->associated) {
      CHECK(!omp_target_disassociate_ptr(data, device));
      omp_target_free(own->associated, device);
      own->associated = NULL;
    } else if (!was_mapped) {
      enter(own, NULL);
      own->references = 0, own->associated = omp_target_alloc(sizeof own->values, device);
      CHECK(!omp_target_associate_ptr(data, own->associated, sizeof own->values, 0, device));
    }
  }
  CHECK(omp_target_is_present(data + first, device) == is_mapped(own));
  if (is_mapped(own))
    compare(data, device, own->values);
  for (int index = 0; index < LENGTH; index++)
    CHECK(host[index] == UNKNOWN || data[index] == host[index]);
}

static void step_on_shared_data(model_t *model, int device) {
  int block = below(model, SHARED), *data = shared[block], *references = &model->shared_references[device][block];
  if (*references > 0) {
    compare(data, device, data);
#pragma omp target exit data map(release : data[ : LENGTH]) device(device)
    --*references;
  } else if (below(model, 3) == 0) {
#pragma omp target enter data map(to : data[ : LENGTH]) device(device)
    ++*references;
  } else {
    int last = 0;
#pragma omp target map(to : data[ : LENGTH]) map(last) device(device)
    last = data[LENGTH - 1];
    CHECK(last == (kernels_run ? data[LENGTH - 1] : 0));
  }
}

static void step(model_t *model, int depth) {
  int device = below(model, DEVICES);
  below(model, 3) ? step_on_own_data(model, device, depth) : step_on_shared_data(model, device);
}

static void *take_steps(void *index) {
  long seed = atol(files[0]);
  model_t model = {.random = {(intptr_t)index, seed, seed >> 16}, .index = (intptr_t)index};
  for (long left = atol(files[1]); left > 0; left--)
    step(&model, 0);
  for (int device = 0; device < DEVICES; device++)
    for (int block = 0; block < SHARED; block++) {
#pragma omp target exit data map(release : shared[block][ : LENGTH]) device(device) if (model.shared_references[device][block])
    }
  return NULL;
}

CASE(steps) {
  pthread_t threads[THREADS];
  kernels_run = getenv("KERNELS_RUN") != NULL;
  for (int block = 0; block < SHARED; block++)
    for (int index = 0; index < LENGTH; index++)
      shared[block][index] = 1 + block * LENGTH + index;
  for (intptr_t index = 0; index < THREADS; index++)
    CHECK(!pthread_create(&threads[index], NULL, take_steps, (void *)index));
  for (int index = 0; index < THREADS; index++)
    CHECK(!pthread_join(threads[index], NULL));
  for (int device = 0; device < DEVICES; device++)
    for (int block = 0; block < SHARED; block++)
      CHECK(!omp_target_is_present(shared[block], device));
}

int main(int count, char **arguments) { run_case(arguments); }
