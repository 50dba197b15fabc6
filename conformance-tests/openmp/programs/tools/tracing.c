// Device tracing: the records, their times and ids, and the tool's buffers.
#include "device.h"
#include "host_threads.h"
#include "tool.h"

#include <pthread.h>
#include <sys/wait.h>
#include <unistd.h>

#define ENTRY_POINTS(X)                                                                                        \
  X(get_device_num_procs) X(get_device_time) X(translate_time) X(set_trace_ompt) X(set_trace_native)           \
  X(start_trace) X(pause_trace) X(flush_trace) X(stop_trace) X(advance_buffer_cursor) X(get_record_type)       \
  X(get_record_ompt) X(get_record_native) X(get_record_abstract)
#define DECLARE(name) static ompt_##name##_t name;
#define FIND(name) CHECK(name = (ompt_##name##_t)lookup("ompt_" #name));
ENTRY_POINTS(DECLARE)
// OpenMP 6.0's, which omp-tools.h lacks.
static void (*get_buffer_limits)(ompt_device_t *, int *, size_t *);

enum { MOST_RECORDS = 4096, RECORD = sizeof(ompt_record_ompt_t), OF_AN_EMPTY_REGION = 3, AS_ASKED = 1 };

static ompt_device_t *handles[MOST_DEVICES];
static pthread_mutex_t lock = PTHREAD_MUTEX_INITIALIZER;
static ompt_record_ompt_t records[MOST_RECORDS];
static _Atomic int count, lent, returned;
static size_t buffer_size = 5 * RECORD + 11;
static void (*after_buffer)(void);

// The buffer is odd in both its address and its size.
static void lend(int device, ompt_buffer_t **buffer, size_t *bytes) {
  if (buffer_size != AS_ASKED)
    *bytes = buffer_size;
  *buffer = *bytes ? (char *)malloc(*bytes + 1) + 1 : NULL;
  lent += *bytes > 0;
}

static void receive(int device, ompt_buffer_t *buffer, size_t bytes, ompt_buffer_cursor_t at, int is_owned) {
  CHECK(is_initialized(device) && is_owned);
  CHECK(bytes > 0 || !get_record_ompt(buffer, at));
  pthread_mutex_lock(&lock);
  for (int more = bytes > 0; more; more = advance_buffer_cursor(handles[device], buffer, bytes, at, &at)) {
    ompt_id_t unused;
    CHECK(get_record_type(buffer, at) == ompt_record_ompt && !get_record_native(buffer, at, &unused));
    CHECK(count < MOST_RECORDS);
    records[count++] = *get_record_ompt(buffer, at);
  }
  pthread_mutex_unlock(&lock);
  free((char *)buffer - 1);
  returned++;
  if (after_buffer)
    after_buffer();
}

static void start(int device, const char *type, ompt_device_t *handle, ompt_function_lookup_t lookup,
                  const char *documentation) {
  on_initialize(device, type, handle, lookup, documentation);
  ENTRY_POINTS(FIND)
  CHECK(get_buffer_limits = (void *)lookup("ompt_get_buffer_limits"));
  CHECK(!lookup("ompt_no_such_thing") && !lookup(NULL));
  handles[device] = handle;
  CHECK_EQ(set_trace_ompt(handle, 1, 0), ompt_set_always);
  CHECK(start_trace(handle, lend, receive));
}

static void run_regions(int regions) {
  while (regions--) {
#pragma omp target
    {}
  }
}

static int flushed(void) {
  CHECK(flush_trace(handles[0]));
  CHECK_EQ(lent, returned);
  return count;
}

static int count_of(ompt_callbacks_t type) {
  int found = 0;
  for (int i = 0; i < count; i++)
    found += records[i].type == type;
  return found;
}

static void say_count(void) { dprintf(STDOUT_FILENO, "%d kernels, %d buffers out\n", count_of(ompt_callback_target_submit), lent - returned); }

static void subscribe(void) {
  ON(device_initialize, start);
  // As the static objects of a library that libomp has just opened would.
  if (getenv("OMP_TOOL_LIBRARIES"))
    atexit(say_count);
}

//! needs.kernels = "unchecked"
CASE(a_region_is_traced_in_order_on_the_hosts_clock) {
  static int values[100];
  double before = omp_get_wtime();
#pragma omp target teams distribute num_teams(2) map(tofrom : values)
  for (int i = 0; i < 100; i++)
    values[i]++;
  double after = omp_get_wtime();
  CHECK_EQ(flushed(), 7);

  // Each one's kind of data operation, if it is one.
  const int operations[] = {0, ompt_target_data_alloc, ompt_target_data_transfer_to_device, 0,
                            ompt_target_data_transfer_from_device, ompt_target_data_delete, 0};
  ompt_device_time_t begin = records[0].time, end = records[6].time, last = begin;
  for (int i = 0; i < 7; i++) {
    CHECK(records[i].thread_id == gettid() && records[i].target_id == records[0].record.target.target_id);
    CHECK(records[i].target_id != 0 && records[i].time >= last);
    last = records[i].time;
    ompt_record_target_data_op_t *data = &records[i].record.target_data_op;
    if (operations[i]) {
      CHECK(records[i].type == ompt_callback_target_data_op && data->optype == operations[i]);
      CHECK(data->bytes == sizeof values && data->codeptr_ra && last <= data->end_time && data->end_time <= end);
    }
  }
  ompt_record_target_data_op_t *in = &records[2].record.target_data_op, *out = &records[4].record.target_data_op;
  CHECK(in->src_addr == values && in->src_device_num == omp_get_initial_device() && in->dest_device_num == 0);
  CHECK(out->dest_addr == values && out->src_addr == in->dest_addr && out->host_op_id != in->host_op_id);

  ompt_record_target_kernel_t *kernel = &records[3].record.target_kernel;
  CHECK(records[3].type == ompt_callback_target_submit && records[3].time <= kernel->end_time);
  CHECK(kernel->requested_num_teams == 2 && kernel->granted_num_teams == 2);
  CHECK(records[0].record.target.endpoint == ompt_scope_begin && records[0].record.target.kind == ompt_target);
  CHECK(records[6].record.target.endpoint == ompt_scope_end && records[6].type == ompt_callback_target);

  const double tick = 1e-3;
  CHECK(before - tick < translate_time(handles[0], begin) && translate_time(handles[0], end) < after + tick);
  CHECK(end <= get_device_time(handles[0]) && get_device_num_procs(handles[0]) > 0);
}

#ifndef ON_GPU
//! cpu-only = "the kernel sleeps"
CASE(a_kernels_time_covers_its_work) {
#pragma omp target nowait
  usleep(20000);
#pragma omp taskwait
  CHECK_EQ(flushed(), OF_AN_EMPTY_REGION);
  CHECK(records[1].record.target_kernel.end_time - records[1].time >= 20000000);
  CHECK_EQ(records[0].record.target.kind, ompt_target_nowait);
}
#endif

static void name_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device, ompt_data_t *task,
                        ompt_data_t *target_task, ompt_data_t *target, const void *code) {
  task->value = 55, target->value = 66;
}

static void name_kernel(ompt_scope_endpoint_t endpoint, ompt_data_t *target, ompt_id_t *id, unsigned teams) {
  *id = 77;
}

//! needs.kernels = "unchecked"
CASE(records_carry_the_ids_that_the_tool_gave) {
  omp_get_max_threads();
  ON(target_emi, name_target);
  ON(target_submit_emi, name_kernel);
  run_regions(1);
  CHECK_EQ(flushed(), OF_AN_EMPTY_REGION);
  CHECK(records[0].record.target.task_id == 55 && records[0].target_id == 66);
  CHECK(records[1].target_id == 66 && records[1].record.target_kernel.host_op_id == 77);
}

CASE(routines_are_traced_with_no_construct) {
  int value = 1;
  void *memory = omp_target_alloc(sizeof value, 0);
  omp_target_memcpy(memory, &value, sizeof value, 0, 0, 0, omp_get_initial_device());
  omp_target_free(memory, 0);
  CHECK(flushed() == 3 && count_of(ompt_callback_target_data_op) == 3);
  CHECK(records[0].record.target_data_op.dest_addr == memory && records[1].target_id == ompt_id_none);
}

//! needs.kernels = "unchecked"
CASE(only_what_is_chosen_is_traced_and_not_while_paused_or_stopped) {
  run_regions(1);
  ompt_device_t *device = handles[0];
  CHECK_EQ(set_trace_ompt(device, 0, 0), ompt_set_always);
  CHECK_EQ(set_trace_ompt(device, 1, ompt_callback_target_submit_emi), ompt_set_always);
  run_regions(1);
  CHECK(pause_trace(device, 1));
  run_regions(10);
  CHECK(pause_trace(device, 0));
  run_regions(1);
  CHECK(stop_trace(device));
  CHECK(count == OF_AN_EMPTY_REGION + 2 && count_of(ompt_callback_target_submit_emi) == 2);
  run_regions(10);
  CHECK(!pause_trace(device, 0) && start_trace(device, lend, receive));
  run_regions(1);
  CHECK_EQ(flushed(), OF_AN_EMPTY_REGION + 3);

  CHECK_EQ(set_trace_ompt(device, 1, ompt_callback_parallel_begin), ompt_set_never);
  CHECK_EQ(set_trace_native(device, 1, ompt_native_driver), ompt_set_never);
  CHECK_EQ(set_trace_ompt(NULL, 1, 0), ompt_set_error);
  CHECK(!flush_trace((ompt_device_t *)&count) && !start_trace(device, NULL, receive));
}

//! needs.kernels = "unchecked"
//! warning = ["trace", "device 0", "16 bytes"]
CASE(a_tool_that_gives_no_room_gets_no_records_until_it_starts_again) {
  for (buffer_size = 0; buffer_size <= 16; buffer_size += 16) {
    run_regions(3);
    CHECK_EQ(flushed(), 0);
    CHECK(start_trace(handles[0], lend, receive));
  }
  buffer_size = 2 * RECORD;
  run_regions(1);
  CHECK_EQ(flushed(), OF_AN_EMPTY_REGION);
}

//! needs.kernels = "unchecked"
CASE(a_tool_may_lend_what_is_asked_or_what_is_recommended) {
  buffer_size = AS_ASKED;
  run_regions(1);
  CHECK(flushed() == OF_AN_EMPTY_REGION && lent == OF_AN_EMPTY_REGION);
  int most_at_once = 0;
  get_buffer_limits(handles[0], &most_at_once, &buffer_size);
  run_regions(10);
  CHECK(most_at_once == 1 && flushed() == 11 * OF_AN_EMPTY_REGION && lent == OF_AN_EMPTY_REGION + 1);
}

static void flush_at_end(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device, ompt_data_t *task,
                         ompt_data_t *target_task, ompt_data_t *target, const void *code) {
  if (endpoint == ompt_scope_end)
    CHECK_EQ(flushed(), OF_AN_EMPTY_REGION - 1);
}

// On reading it, a tool frees what its callbacks use.
//! needs.kernels = "unchecked"
CASE(only_a_constructs_last_record_follows_its_last_callback) {
  omp_get_max_threads();
  ON(target_emi, flush_at_end);
  run_regions(1);
  CHECK_EQ(flushed(), OF_AN_EMPTY_REGION);
}

static void flush_again(void) { CHECK(flush_trace(handles[0])); }

static void offload_and_flush(int index) {
  pid_t me = gettid();
  for (int round = 0; round < 50; round++) {
    run_regions(2);
    flush_again();
    int own = 0;
    pthread_mutex_lock(&lock);
    for (int i = 0; i < count; i++)
      own += records[i].thread_id == me;
    pthread_mutex_unlock(&lock);
    CHECK_EQ(own, (round + 1) * 2 * OF_AN_EMPTY_REGION);
  }
}

//! needs.kernels = "unchecked"
CASE(threads_and_callbacks_flush_at_once_and_each_finds_its_own_records) {
  after_buffer = flush_again;
  run_on_threads(offload_and_flush);
  CHECK_EQ(flushed(), THREADS * 50 * 2 * OF_AN_EMPTY_REGION);
}

static void stop(void) { CHECK(stop_trace(handles[0])); }

//! needs.kernels = "unchecked"
CASE(a_callback_may_stop_the_trace) {
  after_buffer = stop;
  run_regions(5);
  CHECK(count == 2 * OF_AN_EMPTY_REGION && lent == returned);
}

#ifndef ON_GPU
static bool has_last_region;

__attribute__((destructor)) static void last_region(void) { run_regions(has_last_region); }

//! cpu-only = "a GPU's driver is gone by the last destructors"
//! stdout = ["5 kernels, 0 buffers out"]
CASE(no_record_is_lost_at_exit) {
  buffer_size = 1 << 20, at_tool_end = say_count, has_last_region = true;
  run_regions(2);
  for (int i = 0; i < 2; i++) {
#pragma omp target nowait
    usleep(1000);
  }
}
#endif

//! needs.kernels = "unchecked"
//! env.OMP_TOOL_LIBRARIES = "unused, since the program's own tool comes first"
//! stdout = ["2 kernels, 0 buffers out"]
CASE(a_tool_library_has_the_last_records_before_its_destructors_run) {
  buffer_size = 1 << 20;
  run_regions(2);
}

static void *fail(void *unused) {
  static int absent;
#pragma omp target update to(present : absent)
  return NULL;
}

//! needs.kernels = "unchecked"
//! stdout = ["2 kernels, 0 buffers out"]
//! status = 1
//! error = ["is not present"]
CASE(records_outlast_a_construct_that_ends_the_program) {
  buffer_size = 1 << 20, after_buffer = say_count;
  run_regions(2);
  pthread_t thread;
  pthread_create(&thread, NULL, fail, NULL);
  pthread_join(thread, NULL);
}

//! cpu-only = "a child cannot use a GPU"
//! skip-on.remote = "a child cannot use a remote device"
CASE(a_forked_child_delivers_only_its_own_records) {
  run_regions(1);
  int status;
  if (fork() == 0) {
    run_regions(1);
    _exit(flushed());
  }
  wait(&status);
  CHECK(WEXITSTATUS(status) == OF_AN_EMPTY_REGION && flushed() == OF_AN_EMPTY_REGION);
}

static pthread_barrier_t meeting;

static void stay_in_callback(void) {
  after_buffer = NULL;
  pthread_barrier_wait(&meeting);
  pthread_barrier_wait(&meeting);
}

static void *flush_on_thread(void *unused) { return flush_again(), NULL; }

//! cpu-only = "a child cannot use a GPU"
//! skip-on.remote = "a child cannot use a remote device"
CASE(a_forked_child_does_not_wait_for_its_parents_callback) {
  run_regions(1);
  after_buffer = stay_in_callback;
  pthread_barrier_init(&meeting, NULL, 2);
  pthread_t thread;
  pthread_create(&thread, NULL, flush_on_thread, NULL);
  pthread_barrier_wait(&meeting);
  int status;
  if (fork() == 0) {
    // Enough to run out of time if each waited.
    for (int round = 0; round < 100; round++)
      flush_again();
    run_regions(1);
    _exit(flushed());
  }
  wait(&status);
  pthread_barrier_wait(&meeting);
  pthread_join(thread, NULL);
  CHECK_EQ(WEXITSTATUS(status), 2 * OF_AN_EMPTY_REGION);
}
