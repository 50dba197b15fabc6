// What follows from a device's being another process.
//! targets = "remote"
#include "device.h"

#include <signal.h>
#include <sys/mman.h>
#include <sys/personality.h>
#include <sys/wait.h>

void __tgt_register_requires(int64_t flags);
enum { UNIFIED_SHARED_MEMORY = 8 };

static pid_t process_of(int device) {
  pid_t process;
#pragma omp target device(device) map(from : process)
  process = getpid();
  return process;
}

//! env.OFFLOAD_HOST_DEVICES = "2"
CASE(remote_devices_are_numbered_first) {
  CHECK_EQ(omp_get_num_devices(), 4);
  CHECK(process_of(0) != getpid() && process_of(1) != getpid() && process_of(0) != process_of(1));
  CHECK(process_of(2) == getpid() && process_of(3) == getpid());
}

static void check_what_a_kernel_knows(int device) {
  int seen[4];
#pragma omp target device(device) map(from : seen)
  {
    seen[0] = omp_get_device_num(), seen[1] = omp_is_initial_device();
    seen[2] = omp_get_num_devices(), seen[3] = omp_get_initial_device();
  }
  CHECK_EACH(seen, 4, ((int[]){device, 0, HOST, HOST})[i]);
}

//! env.OFFLOAD_HOST_DEVICES = "1"
CASE(a_kernel_knows_its_place_among_the_devices) {
  CHECK_EQ(HOST, 3);
  for (int device = 0; device < HOST; device++)
    check_what_a_kernel_knows(device);
}

//! env.OFFLOAD_HOST_DEVICES = "1"
//! warning = ["OFFLOAD_REMOTE", "unified_shared_memory"]
CASE(unified_shared_memory_leaves_remote_devices_out) {
  __tgt_register_requires(UNIFIED_SHARED_MEMORY);
  CHECK_EQ(omp_get_num_devices(), 1);
  CHECK_EQ(process_of(0), getpid());
}

//! stdout = ["fell back to the host"]
//! warning = ["OFFLOAD_REMOTE", "unified_shared_memory"]
CASE(unified_shared_memory_with_no_other_device_runs_on_the_host) {
  __tgt_register_requires(UNIFIED_SHARED_MEMORY);
  CHECK_EQ(process_of(0), getpid());
}

CASE(ordinary_host_memory_is_not_accessible) {
  int value = 0;
  CHECK(!omp_target_is_accessible(&value, sizeof value, 0));
}

static bool has_libomps_file(pid_t process) {
  char shared[64], temporary[64];
  sprintf(shared, "/dev/shm/__KMP_REGISTERED_LIB_%d_%d", process, getuid());
  sprintf(temporary, "/tmp/__KMP_REGISTERED_LIB_%d_%d", process, getuid());
  return access(shared, F_OK) == 0 || access(temporary, F_OK) == 0;
}

// It is gone while the server runs, so it does not matter how the server or the program ends.
CASE(a_server_keeps_no_file_for_libomp) {
  int threads = 0;
#pragma omp target parallel num_threads(2) map(threads)
  __atomic_fetch_add(&threads, 1, __ATOMIC_RELAXED);
  CHECK_EQ(threads, 2);
  CHECK(has_libomps_file(getpid()) && !has_libomps_file(process_of(0)));
}

// With no randomisation, where the system allows that, like servers hand out like addresses.
CASE(devices_may_give_the_same_address) {
  personality(ADDR_NO_RANDOMIZE);
  int *blocks[2], seen;
  for (int device = 0; device < 2; device++)
    blocks[device] = omp_target_alloc(sizeof seen, device);
  for (int device = 0; device < 2; device++)
    upload(blocks[device], &(int){10 + device}, sizeof seen, device);
  download(&seen, blocks[0], sizeof seen, 0);
  CHECK_EQ(seen, 10);
  CHECK_EQ(omp_target_memcpy(blocks[1], blocks[0], sizeof seen, 0, 0, 1, 0), 0);
  omp_target_free(blocks[0], 0);
  download(&seen, blocks[1], sizeof seen, 1);
  CHECK_EQ(seen, 10);
  omp_target_free(blocks[1], 1);
}

//! stdout = ["host 0", "device 0", "host 1", "device 1", "nowait", "host 2"]
CASE(printed_lines_keep_their_order) {
  for (int device = 0; device < 2; device++) {
    printf("host %d\n", device);
#pragma omp target device(device)
    printf("device %d\n", omp_get_device_num());
  }
#pragma omp target nowait
  puts("nowait");
#pragma omp taskwait
  puts("host 2");
}

// Far from where the system puts anything, so the server has nothing there.
static int *unmapped_data(void) {
  void *page = mmap((void *)0x100000000000, 4096, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK(page != MAP_FAILED);
  return page;
}

static void touch(int *data, int device) {
#pragma omp target device(device)
  data[0] = 1;
}

//! status = 1
//! error = ["target region on device 1", "local#2", "SIGSEGV", "0x100000000000"]
CASE(a_missing_map_faults_and_names_the_region) {
  int *data = unmapped_data();
#pragma omp target device(1) // reported here
  data[0] = 1;
}

//! status = 1
//! error = ["target region on device 0", "SIGSEGV"]
CASE(so_does_one_in_a_nowait_region) {
  int *data = unmapped_data();
  for (int region = 0; region < 12; region++) {
#pragma omp target nowait // reported here
    data[0] = 1;
  }
#pragma omp taskwait
}

int scale = 1;
#pragma omp declare target enter(scale)
int plus_scale(int number) { return number + scale; }
int times_scale(int number) { return number * scale; }
#pragma omp declare target enter(plus_scale, times_scale) indirect

//! status = 1
//! error = ["SIGSEGV", "0x100000000000"]
CASE(indirect_functions_are_the_devices_and_real_faults_still_show) {
  int (*functions[2])(int) = {plus_scale, times_scale}, results[2];
  scale = 3;
#pragma omp target update to(scale)
  scale = -1;
#pragma omp target map(to : functions) map(from : results)
  FILL(results, 2, functions[i](10));
  CHECK(results[0] == 13 && results[1] == 30);
  touch(unmapped_data(), 0);
}

static int kept;

static void use_the_device_at_exit(void) {
  omp_target_memcpy(&kept, omp_get_mapped_ptr(&kept, 0), sizeof kept, 0, 0, HOST, 0);
#pragma omp target exit data map(from : kept)
}

//! status = 1
//! error = ["target region on device 0", "SIGSEGV"]
CASE(exit_handlers_do_not_repeat_a_crash) {
#pragma omp target enter data map(to : kept)
  atexit(use_the_device_at_exit);
  touch(unmapped_data(), 0);
}

//! status = 1
//! error = ["target region on device 0", "local"]
CASE(a_lost_peer_is_reported_once_however_many_threads_wait) {
  pid_t server = process_of(0);
#pragma omp parallel num_threads(4)
  if (omp_get_thread_num() == 3) {
    usleep(20000);
    kill(server, SIGKILL);
  } else {
#pragma omp target // reported here
    sleep(30);
  }
}

//! error = ["omp_target_memcpy on device 1", "local#2"]
CASE(a_routine_fails_on_a_lost_peer_and_the_others_go_on) {
  int *block = omp_target_alloc(sizeof *block, 1), value;
  pid_t survivor = process_of(0);
  CHECK_EQ(kill(process_of(1), SIGKILL), 0);
  CHECK(omp_target_memcpy(&value, block, sizeof value, 0, 0, HOST, 1) != 0);
  CHECK_EQ(process_of(0), survivor);
}

//! error = ["device 0", "*fork*"]
CASE(a_forked_child_is_refused_and_the_parent_goes_on) {
  pid_t server = process_of(0), child = fork();
  if (child == 0)
    process_of(0), _exit(0);
  int status;
  CHECK_EQ(waitpid(child, &status, 0), child);
  CHECK(WIFEXITED(status) && WEXITSTATUS(status) == 1);
  CHECK_EQ(process_of(0), server);
}
