// `target nowait` starts on one of libomp's hidden helper threads, and must not be limited by them.
#include "device.h"

#include <pthread.h>
#ifndef ON_GPU
#include <sys/prctl.h>
#endif

void *llvm_omp_target_alloc_shared(size_t bytes, int device);

// libomp has 8.
enum { REGIONS = 20 };

#ifndef ON_GPU
// Ends only if all the regions run at once.
//! cpu-only = "a GPU does not promise to run kernels at once"
CASE(more_regions_are_in_flight_than_there_are_helpers) {
  int *arrived = llvm_omp_target_alloc_shared(sizeof *arrived, DEVICE), places[REGIONS];
  *arrived = 0;
  for (int region = 0; region < REGIONS; region++) {
#pragma omp target nowait is_device_ptr(arrived) map(from : places[region : 1])
    {
      places[region] = __atomic_fetch_add(arrived, 1, __ATOMIC_RELAXED);
      while (__atomic_load_n(arrived, __ATOMIC_RELAXED) < REGIONS)
        usleep(1000);
    }
  }
#pragma omp taskwait
  int seen = 0;
  for (int region = 0; region < REGIONS; region++)
    seen |= 1 << places[region];
  CHECK_EQ(seen, (1 << REGIONS) - 1);
}
#endif

// A runtime may treat a region differently once it has seen how short it is.
enum { ROUNDS = 30 };

CASE(target_parallel_gets_its_threads) {
  for (int round = 0; round < ROUNDS; round++) {
    int threads = 0;
#pragma omp target parallel num_threads(3) nowait map(threads)
    __atomic_fetch_or(&threads, 1 << omp_get_thread_num(), __ATOMIC_RELAXED);
#pragma omp taskwait
    CHECK_EQ(threads, 0x7);
  }
}

CASE(target_teams_gets_its_teams_and_threads) {
  for (int round = 0; round < ROUNDS; round++) {
    int threads = 0;
#pragma omp target teams num_teams(2) thread_limit(3) nowait map(threads)
#pragma omp parallel num_threads(3)
    __atomic_fetch_or(&threads, 1 << (3 * omp_get_team_num() + omp_get_thread_num()), __ATOMIC_RELAXED);
#pragma omp taskwait
    CHECK_EQ(threads, 0x3f);
  }
}

//! cpu-only = "in generic mode a GPU forks whole warps"
CASE(a_region_that_seldom_forks_gets_its_threads) {
  for (int round = 1; round <= ROUNDS; round++) {
    int threads = 0;
#pragma omp target nowait map(threads)
    if (round == ROUNDS) {
#pragma omp parallel num_threads(3)
      __atomic_fetch_or(&threads, 1 << omp_get_thread_num(), __ATOMIC_RELAXED);
    }
#pragma omp taskwait
    CHECK_EQ(threads, round == ROUNDS ? 0x7 : 0);
  }
}

#ifndef ON_GPU
enum { LARGE_FRAME = 40 << 20, PAGE = 4096 };

// Inlined, the host's copy of the region would take as much stack again.
__attribute__((noinline)) static int touch_a_large_frame(void) {
  volatile char frame[LARGE_FRAME];
  int pages = 0;
  for (int i = LARGE_FRAME - 1; i >= 0; i -= PAGE)
    frame[i] = 1, pages += frame[i];
  return pages;
}

//! env.OMP_STACKSIZE = "64M"
//! cpu-only = "it is a setting of the host's threads"
//! skip-on.remote = "it is a setting of the host's threads"
CASE(a_region_gets_the_stack_size_that_was_asked_for) {
  for (int round = 0; round < 8; round++) {
    int pages = 0;
#pragma omp target nowait map(pages)
    pages = touch_a_large_frame();
#pragma omp taskwait
    CHECK_EQ(pages, LARGE_FRAME / PAGE);
  }
}
#endif

//! cpu-only = "it is a setting of the host's threads"
//! skip-on.remote = "it is a setting of the host's threads"
CASE(a_region_gets_the_team_size_of_its_task) {
  for (int round = 0; round < ROUNDS; round++) {
    int wanted = 1 + round % 3, threads = 0;
    omp_set_num_threads(wanted);
#pragma omp target parallel nowait map(threads)
    __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED);
#pragma omp taskwait
    CHECK_EQ(threads, wanted);
  }
}

#ifndef ON_GPU
// The hand-over to another thread is what would make a chain of short regions slow.
//! cpu-only = "it asks for the name of a host thread"
//! skip-on.remote = "it asks for the name of a host thread"
CASE(a_lone_region_is_in_no_team_though_it_stays_on_its_helper) {
  int on_runners = 0;
  for (int round = 0; round < ROUNDS; round++) {
    char name[16] = {0};
    int standing = -1;
#pragma omp target nowait map(name, standing)
    {
      prctl(PR_GET_NAME, name);
      standing = omp_get_level() + omp_get_thread_num() + (omp_get_num_threads() - 1);
    }
#pragma omp taskwait
    CHECK_EQ(standing, 0);
    on_runners += !strcmp(name, "offload-nowait");
  }
  // Until libomp has admitted a seat, they do go to runners.
  CHECK(on_runners < ROUNDS);
}
#endif

//! cpu-only = "in generic mode a GPU forks whole warps"
CASE(a_brief_loop_keeps_the_threads_that_its_body_asks_for) {
  for (int round = 0; round < 200; round++) {
    int threads = 0;
#pragma omp target teams distribute nowait map(threads)
    for (int i = 0; i < 1; i++) {
      int size = 2;
#pragma omp parallel num_threads(size)
      __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED);
    }
#pragma omp taskwait
    CHECK_EQ(threads, 2);
  }
}

//! cpu-only = "in generic mode a GPU forks whole warps"
//! skip-on.remote = "clang gives the limit to the host's task"
CASE(a_thread_limit_holds_for_its_region_alone) {
  omp_set_num_threads(4);
  for (int round = 0; round < ROUNDS; round++) {
    int limited = 0, open = 0;
#pragma omp target thread_limit(2) nowait map(limited)
    {
      limited = 10;
#pragma omp parallel
      __atomic_fetch_add(&limited, 1, __ATOMIC_RELAXED);
    }
#pragma omp taskwait
#pragma omp target parallel nowait map(open)
    __atomic_fetch_add(&open, 1, __ATOMIC_RELAXED);
#pragma omp taskwait
    CHECK_EQ(limited, 12);
    CHECK_EQ(open, 4);
  }
}

#ifndef ON_GPU
static int share_a_loop_later(void) {
  int count = 0;
#pragma omp target nowait map(count)
#pragma omp for
  for (int i = 0; i < 64; i++)
    count++;
#pragma omp taskwait
  return count;
}

static int shares_a_loop_at_exit;

__attribute__((destructor)) static void share_a_loop_at_exit(void) {
  for (int round = 0; shares_a_loop_at_exit && round < ROUNDS; round++)
    CHECK_EQ(share_a_loop_later(), 64);
}

//! cpu-only = "a GPU's driver may have shut down by then"
CASE(a_region_at_exit_is_in_no_team_either) {
  for (int round = 0; round < ROUNDS; round++)
    CHECK_EQ(share_a_loop_later(), 64);
  shares_a_loop_at_exit = 1;
}
#endif

static int threads_in_process(void) {
  FILE *status = fopen("/proc/self/status", "r");
  CHECK(status);
  int threads = 0;
  for (char line[256]; !threads && fgets(line, sizeof line, status);)
    sscanf(line, "Threads: %d", &threads);
  fclose(status);
  CHECK(threads > 0);
  return threads;
}

CASE(thousands_of_regions_do_not_take_a_team_each) {
  enum { ROWS = 2000, COLUMNS = 256 };
  static int cells[ROWS * COLUMNS];
  for (int row = 0; row < ROWS; row++) {
    int *own = cells + row * COLUMNS;
#pragma omp target teams distribute parallel for nowait map(own[0 : COLUMNS])
    for (int i = 0; i < COLUMNS; i++)
      own[i] += row * COLUMNS + i;
  }
#pragma omp taskwait
  // libomp keeps every thread that a team ever had.
  int threads = threads_in_process();
  if (threads >= 300)
    FAIL("the process has %d threads", threads);
  CHECK_EACH(cells, ROWS * COLUMNS, i);
}

// libomp stops its helpers for good if a thread that ran a kernel ends for lack of work.
CASE(regions_still_work_after_a_pause) {
  for (int round = 0; round < 2; round++) {
    sleep(3 * round);
    int threads = 0;
#pragma omp target parallel num_threads(3) nowait map(threads)
    __atomic_fetch_or(&threads, 1 << omp_get_thread_num(), __ATOMIC_RELAXED);
#pragma omp taskwait
    CHECK_EQ(threads, 0x7);
  }
}

#ifndef ON_GPU
enum { LINKS = 4 };

static int links;

static void *leave_a_chain(void *unused) {
  for (int i = 0; i < LINKS; i++) {
#pragma omp target nowait map(links) depend(inout : links)
    usleep(50000), links++;
  }
  return NULL;
}

//! cpu-only = "its regions sleep"
CASE(a_thread_that_leaves_a_chain_of_regions_can_be_joined) {
  pthread_t thread;
  CHECK_EQ(pthread_create(&thread, NULL, leave_a_chain, NULL), 0);
  CHECK_EQ(pthread_join(thread, NULL), 0);
  CHECK_EQ(links, LINKS);
}
#endif

// Inside a final task, libomp runs the region's task at once, and only once.
static void check_region_in_task(bool is_final) {
  int done = 0;
#pragma omp parallel num_threads(2)
#pragma omp single
#pragma omp task final(is_final) shared(done)
  {
#pragma omp target nowait map(done)
    done = 1;
#pragma omp taskwait
    CHECK_EQ(done, 1);
  }
}

CASE(a_region_in_a_final_task_completes) { check_region_in_task(true); }

//! env.LIBOMP_USE_HIDDEN_HELPER_TASK = "0"
CASE(with_no_helpers_a_region_in_a_task_completes) { check_region_in_task(false); }

//! env.LIBOMP_USE_HIDDEN_HELPER_TASK = "0"
CASE(with_no_helpers_a_region_in_a_final_task_completes) { check_region_in_task(true); }

static void *check_a_region(void *unused) {
  int threads = 0;
#pragma omp target parallel num_threads(3) nowait map(threads)
  __atomic_fetch_or(&threads, 1 << omp_get_thread_num(), __ATOMIC_RELAXED);
#pragma omp taskwait
  CHECK_EQ(threads, 0x7);
  return NULL;
}

static void *check_a_host_team(void *unused) {
  int threads = 0;
#pragma omp parallel num_threads(3) reduction(+ : threads)
  threads++;
  CHECK_EQ(threads, 3);
  return NULL;
}

static void run_on_a_thread(void *(*body)(void *)) {
  pthread_t thread;
  CHECK_EQ(pthread_create(&thread, NULL, body, NULL), 0);
  CHECK_EQ(pthread_join(thread, NULL), 0);
}

// Left to itself, libomp stops its helpers when any thread that it has met ends.
CASE(regions_work_after_a_thread_that_offloaded_has_ended) {
  run_on_a_thread(check_a_region);
  check_a_region(NULL);
  run_on_a_thread(check_a_region);
}

CASE(ended_threads_give_their_teams_back) {
  check_a_region(NULL);
  int before = threads_in_process();
  for (int round = 0; round < 10; round++)
    run_on_a_thread(check_a_host_team);
  CHECK(threads_in_process() < before + 10);
  check_a_region(NULL);
}

#ifndef ON_GPU
// Ends only if the host goes on while the region runs.
//! cpu-only = "its region sleeps"
CASE(regions_are_still_deferred_after_a_thread_has_ended) {
  check_a_region(NULL);
  run_on_a_thread(check_a_host_team);
  int *signal = llvm_omp_target_alloc_shared(sizeof *signal, DEVICE), heard = 0;
  *signal = 0;
#pragma omp target nowait is_device_ptr(signal) map(heard)
  while (!(heard = __atomic_load_n(signal, __ATOMIC_RELAXED)))
    usleep(1000);
  __atomic_store_n(signal, 42, __ATOMIC_RELAXED);
#pragma omp taskwait
  CHECK_EQ(heard, 42);
}
#endif

CASE(regions_work_after_hard_pauses_of_the_host) {
  check_a_region(NULL);
  CHECK_EQ(omp_pause_resource(omp_pause_hard, HOST), 0);
  check_a_region(NULL);
  run_on_a_thread(check_a_region);
  CHECK_EQ(omp_pause_resource_all(omp_pause_hard), 0);
  check_a_host_team(NULL);
  check_a_region(NULL);
}
