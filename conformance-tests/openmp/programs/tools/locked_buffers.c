// `LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS`. A lock shows in that another which straddles its edge fails.
#include "device.h"

void *llvm_omp_target_lock_mem(void *pointer, size_t bytes, int device);
void llvm_omp_target_unlock_mem(void *pointer, int device);

static char buffer[300];

static bool can_lock_the_start(void) {
  bool locked = llvm_omp_target_lock_mem(buffer, 150, DEVICE);
  if (locked)
    llvm_omp_target_unlock_mem(buffer, DEVICE);
  return locked;
}

static void check_locked_while_mapped(bool expected) {
#pragma omp target data map(buffer[100 : 100])
  CHECK_EQ(!can_lock_the_start(), expected);
  CHECK(can_lock_the_start());
}

CASE(by_default_nothing_is_locked) { check_locked_while_mapped(false); }

//! env.LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS = "off"
CASE(off_locks_nothing) { check_locked_while_mapped(false); }

//! env.LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS = "on"
//! error = ["llvm_omp_target_lock_mem"]
CASE(on_locks_for_as_long_as_the_mapping_lasts) { check_locked_while_mapped(true); }

//! env.LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS = "mandatory"
//! error = ["llvm_omp_target_lock_mem"]
CASE(mandatory_locks_for_as_long_as_the_mapping_lasts) { check_locked_while_mapped(true); }

//! env.LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS = "always"
//! warning = ["LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS", "mandatory"]
CASE(an_unknown_mode_is_off) { check_locked_while_mapped(false); }

// The last unlock would complain if the mapping had taken the program's lock with it.
static void map_while_locked(int start, int bytes) {
  CHECK(llvm_omp_target_lock_mem(buffer + start, bytes, DEVICE));
#pragma omp target map(buffer[100 : 100])
  buffer[100] = 7;
  CHECK_EQ(buffer[100], 7);
  llvm_omp_target_unlock_mem(buffer + start, DEVICE);
}

//! env.LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS = "mandatory"
CASE(a_mapping_shares_a_lock_that_covers_it) { map_while_locked(0, 300); }

//! env.LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS = "on"
CASE(on_ignores_a_conflict_with_its_end) { map_while_locked(150, 100); }

//! env.LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS = "on"
CASE(on_ignores_a_conflict_with_its_start) { map_while_locked(50, 100); }

//! env.LIBOMPTARGET_LOCK_MAPPED_HOST_BUFFERS = "mandatory"
//! status = 1
//! error = ["buffer", "device 0", "100 bytes"]
CASE(mandatory_makes_a_conflict_fatal) { map_while_locked(150, 100); }
