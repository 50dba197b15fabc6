// Host threads that offload at the same time.
#include "device.h"
#include "host_threads.h"

enum { ROUNDS = 300, COUNT = 4096 };

static int shared[COUNT];

static void map_own_data(int thread) {
  int own[64];
  FILL(own, 64, thread);
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp target map(own) device(NTH_DEVICE((thread + round) % 2))
    FILL(own, 64, own[i] + i);
  }
  CHECK_EACH(own, 64, thread + ROUNDS * i);
}

CASE(first_use_and_different_data) { run_on_threads(map_own_data); }

// Whoever finds the array present must also find that its bytes have arrived, and not stale ones.
static void sum_shared_data(int thread) {
  for (int round = 0; round < ROUNDS / 10; round++) {
    long sum = 0;
#pragma omp target map(to : shared) map(sum)
    for (int i = 0; i < COUNT; i++)
      sum += shared[i];
    CHECK_EQ(sum, (long)COUNT * shared[0]);
  }
}

CASE(the_same_data_comes_and_goes) {
  for (int generation = 1; generation <= 20; generation++) {
    FILL(shared, COUNT, generation);
    run_on_threads(sum_shared_data);
    CHECK(!is_present(shared));
  }
}

static void count_in_own_element(int thread) {
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp target enter data map(to : shared)
#pragma omp target map(shared)
    shared[thread]++;
#pragma omp target exit data map(from : shared)
  }
}

CASE(no_count_is_lost) {
#pragma omp target data map(shared)
  {
    run_on_threads(count_in_own_element);
    CHECK_EACH(shared, THREADS, 0);
  }
  CHECK_EACH(shared, THREADS, ROUNDS);
  CHECK(!is_present(shared));
}

// Each copy back must land before the next thread to map the array reads the host's bytes.
CASE(no_copy_back_is_lost) {
  run_on_threads(count_in_own_element);
  CHECK_EACH(shared, THREADS, ROUNDS);
  CHECK(!is_present(shared));
}

static void map_neighbouring_element(int thread) {
  for (int round = 0; round < ROUNDS; round++) {
#pragma omp target map(shared[thread : 1])
    shared[thread]++;
  }
}

CASE(neighbouring_mappings_do_not_disturb_each_other) {
  run_on_threads(map_neighbouring_element);
  CHECK_EACH(shared, THREADS, ROUNDS);
}

static struct {
  int *data;
} holder = {shared};

static void read_through_attached_pointer(int thread) {
  for (int round = 0; round < ROUNDS; round++) {
    uintptr_t seen;
#pragma omp target map(to : holder, holder.data[0 : 16]) map(from : seen)
    seen = (uintptr_t)holder.data;
    CHECK(seen != (uintptr_t)shared);
  }
}

CASE(a_shared_pointer_is_attached_for_everyone) {
  run_on_threads(read_through_attached_pointer);
  CHECK(!is_present(&holder) && !is_present(shared));
}

static void allocate_and_copy(int thread) {
  for (int round = 0; round < ROUNDS; round++) {
    int sent = thread * ROUNDS + round, received, *block = omp_target_alloc(4 << round % 12, DEVICE);
    upload(block, &sent, sizeof sent, DEVICE);
    download(&received, block, sizeof received, DEVICE);
    CHECK_EQ(received, sent);
    omp_target_free(block, DEVICE);
  }
}

CASE(allocations_never_overlap) { run_on_threads(allocate_and_copy); }

static void enter_own_element(int thread) {
#pragma omp target enter data map(to : shared[thread : 1])
}

CASE(mappings_outlive_their_thread) {
  FILL(shared, THREADS, i + 1);
  run_on_threads(enter_own_element);
  for (int thread = 0; thread < THREADS; thread++)
    CHECK_EQ(device_int(&shared[thread]), thread + 1);
}
