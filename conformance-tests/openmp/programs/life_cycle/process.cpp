// Regions before `main`, after it, and across `fork`.
#include "device.h"

#include <pthread.h>
#include <sys/wait.h>

int regions;
#pragma omp declare target enter(regions)

// Counts on the device, so the answer also shows that the image was not loaded anew.
static int count_region() {
  int count;
#pragma omp target map(from : count)
  count = __atomic_add_fetch(&regions, 1, __ATOMIC_RELAXED);
  return count;
}

static bool is_set(const char *variable) { return getenv(variable) != nullptr; }

__attribute__((constructor)) static void constructor_function() {
  if (is_set("REGIONS_BEFORE_MAIN"))
    count_region();
}

__attribute__((destructor)) static void destructor_function() {
  if (is_set("REGIONS_AFTER_MAIN"))
    printf("destructor function: region %d\n", count_region());
}

static struct Static {
  Static() {
    if (is_set("REGIONS_BEFORE_MAIN"))
      count_region();
  }
  ~Static() {
    if (is_set("REGIONS_AFTER_MAIN") || is_set("REGION_IN_STATIC_DESTRUCTOR"))
      printf("static destructor: region %d\n", count_region());
  }
} object;

static void exit_handler() { printf("exit handler: region %d\n", count_region()); }

//! env.REGIONS_BEFORE_MAIN = "1"
CASE(regions_before_main) { CHECK_EQ(count_region(), 3); }

//! env.REGIONS_AFTER_MAIN = "1"
//! stdout = ["exit handler: region 2", "static destructor: region 3", "destructor function: region 4"]
//! cpu-only = "a GPU's driver may have shut down by then"
CASE(regions_after_main) {
  atexit(exit_handler);
  CHECK_EQ(count_region(), 1);
}

//! env.REGIONS_AFTER_MAIN = "1"
//! stdout = ["static destructor: region 1", "destructor function: region 2"]
//! cpu-only = "a GPU's driver may have shut down by then"
CASE(the_first_region_comes_after_main) {
  // The destructors do everything.
}

//! env.REGION_IN_STATIC_DESTRUCTOR = "1"
//! stdout = ["exit handler: region 2", "static destructor: region 3"]
CASE(regions_in_an_exit_handler_and_a_static_destructor) {
  atexit(exit_handler);
  CHECK_EQ(count_region(), 1);
}

//! env.REGION_IN_STATIC_DESTRUCTOR = "1"
//! stdout = ["static destructor: region 1"]
CASE(the_first_region_is_in_a_static_destructor) {
  // The destructor does everything.
}

#pragma omp begin declare target
struct Lamp {
  Lamp() : lit(true) {}
  ~Lamp() { lit = false; }
  volatile bool lit;
} lamp;
#pragma omp end declare target

static void look_at_the_lamp() {
  bool lit;
#pragma omp target map(from : lit)
  lit = lamp.lit;
  puts(lit ? "lit" : "out");
}

// The handler is older than the image, so the image's own exit handlers would come first.
//! stdout = ["lit", "lit"]
CASE(device_objects_outlive_the_hosts_exit_handlers) {
  atexit(look_at_the_lamp);
  look_at_the_lamp();
}

static int kept = 5;

static void unmap_kept() {
#pragma omp target exit data map(from : kept)
  printf("kept %d\n", kept);
}

//! stdout = ["kept 5"]
CASE(an_exit_handler_finds_its_mapping) {
  atexit(unmap_kept);
#pragma omp target enter data map(to : kept)
  kept = 0;
}

//! status = 3
//! needs.kernels = "unchecked"
CASE(exit_with_tasks_in_flight_keeps_its_status) {
  static unsigned hashes[48];
  for (int task = 0; task < 48; task++) {
#pragma omp target nowait map(hashes[task : 1])
    for (unsigned i = 0; i < 3000000; i++)
      hashes[task] = hashes[task] * 31 + i;
  }
  exit(3);
}

static void *offload_forever(void *) {
  for (int last = 0;;) {
    int count = count_region();
    CHECK(count > last);
    last = count;
  }
}

static void start_busy_threads() {
  for (int i = 0; i < 3; i++) {
    pthread_t thread;
    CHECK_EQ(pthread_create(&thread, nullptr, offload_forever, nullptr), 0);
  }
  while (count_region() < 1000)
    ;
}

//! status = 3
CASE(exit_while_other_threads_offload) {
  start_busy_threads();
  exit(3);
}

static int launches;

static void *launch_forever(void *) {
  for (;; __atomic_add_fetch(&launches, 1, __ATOMIC_RELAXED))
    count_region();
}

static void linger() { usleep(50000); }

// It is older than the image and the driver, so it gives the threads time to find those gone.
__attribute__((section(".preinit_array"), used)) static void (*const before_everything)(int, char **) =
    [](int count, char **arguments) {
      if (count > 1 && strcmp(arguments[1], "a_slow_exit_while_other_threads_offload") == 0)
        atexit(linger);
    };

//! env.CUDA_DOUBLE_TEARDOWN = "atexit"
//! needs.kernels = "unchecked"
//! status = 3
CASE(a_slow_exit_while_other_threads_offload) {
  pthread_t thread;
  CHECK_EQ(pthread_create(&thread, nullptr, launch_forever, nullptr), 0);
  while (__atomic_load_n(&launches, __ATOMIC_RELAXED) < 100)
    ;
  exit(3);
}

static void in_child(void (*body)()) {
  pid_t child = fork();
  if (child == 0) {
    body();
    exit(0);
  }
  int status;
  CHECK_EQ(waitpid(child, &status, 0), child);
  CHECK_EQ(status, 0);
}

//! cpu-only = "a GPU's driver starts with the program, and does not survive fork"
CASE(fork_before_any_region) {
  in_child([] { CHECK_EQ(count_region(), 1); });
  CHECK_EQ(count_region(), 1);
}

CASE(a_child_that_does_not_offload_exits_cleanly) {
  CHECK_EQ(count_region(), 1);
  in_child([] {});
  CHECK_EQ(count_region(), 2);
}

//! cpu-only = "a GPU's driver does not survive fork"
//! skip-on.remote = "a connection does not survive fork"
CASE(a_child_carries_on_with_its_own_cpu_device) {
#pragma omp target enter data map(to : kept)
  CHECK_EQ(count_region(), 1);
  in_child([] {
    CHECK_EQ(count_region(), 2);
    CHECK_EQ(device_int(&kept), 5);
    set_device_int(&kept, 6);
  });
  CHECK_EQ(count_region(), 2);
  CHECK_EQ(device_int(&kept), 5);
}

//! cpu-only = "a GPU's driver does not survive fork"
//! skip-on.remote = "a connection does not survive fork"
CASE(fork_while_other_threads_offload) {
  start_busy_threads();
  for (int round = 0; round < 20; round++)
    in_child([] { CHECK(count_region() > 1000); });
  _exit(0);
}

static int count_region_nowait() {
  int count = 0;
#pragma omp target parallel num_threads(2) nowait map(count)
#pragma omp single
  count = __atomic_add_fetch(&regions, 1, __ATOMIC_RELAXED);
#pragma omp taskwait
  return count;
}

// libomp's helper threads do not come along.
static void check_children_after_nowait() {
  CHECK_EQ(count_region_nowait(), 1);
  in_child([] {});
  in_child([] {
    CHECK_EQ(count_region_nowait(), 2);
    in_child([] { CHECK_EQ(count_region_nowait(), 3); });
    pthread_t thread;
    auto offload = [](void *) -> void * { return (void *)(long)count_region_nowait(); };
    CHECK_EQ(pthread_create(&thread, nullptr, offload, nullptr), 0);
    void *count;
    CHECK_EQ(pthread_join(thread, &count), 0);
    CHECK_EQ((long)count, 3);
  });
  CHECK_EQ(count_region_nowait(), 2);
}

//! cpu-only = "a GPU's driver does not survive fork"
//! skip-on.remote = "a connection does not survive fork"
CASE(a_child_uses_nowait_after_its_parent_has) { check_children_after_nowait(); }

//! env.LIBOMP_USE_HIDDEN_HELPER_TASK = "1"
//! cpu-only = "a GPU's driver does not survive fork"
//! skip-on.remote = "a connection does not survive fork"
CASE(a_child_uses_nowait_though_helpers_were_asked_for) { check_children_after_nowait(); }

CASE(a_child_exits_cleanly_after_a_deferred_transfer) {
#pragma omp target enter data map(to : kept) nowait
#pragma omp taskwait
  in_child([] {});
}
