// Each case breaks one of the runtime's rules.
#include "runtime.h"
#include <sys/wait.h>

// A valid dispatch of a kernel, but for one change.
#define PACKET(title, kernel, change)                                          \
  CASE(title) {                                                                \
    prepare(kernel ".kd");                                                     \
    change;                                                                    \
    submit(&dispatch);                                                         \
    wait_for(done);                                                            \
  }

PACKET(unchanged, "store", )
PACKET(no_header, "store", dispatch.header = HSA_PACKET_TYPE_INVALID)
PACKET(vendor_type, "store", dispatch.header = HSA_PACKET_TYPE_VENDOR_SPECIFIC)
PACKET(header_bits, "store", dispatch.header |= 1 << 15)
PACKET(fence_scope, "store", dispatch.header |= ACQUIRE >> 1)
PACKET(no_dimensions, "store", dispatch.setup = 0)
PACKET(unused_dimension, "store", dispatch.grid_size_y = 2)
PACKET(empty_group, "store", dispatch.workgroup_size_z = 0)
PACKET(wide_group, "narrow", dispatch.workgroup_size_x = 192)
PACKET(small_group_segment, "tiled", dispatch.group_segment_size--)
PACKET(large_group_segment, "tiled", dispatch.group_segment_size = 65537)
PACKET(small_private_segment, "fixed_stack", dispatch.private_segment_size--)
PACKET(reserved_field, "store", dispatch.reserved2 = 1)
PACKET(misaligned_kernarg, "store", dispatch.kernarg_address = kernarg + 8)
PACKET(kernarg_pool, "store", dispatch.kernarg_address = pinned)
PACKET(kernarg_grant, "store", grant(peer, kernarg))
PACKET(argument_grant, "store", *(char **)kernarg = allocate(peer, COARSE))
PACKET(hidden_arguments, "mixed", )
PACKET(stale_kernel, "store", hsa_executable_destroy(executable))
PACKET(stale_signal, "store", hsa_signal_destroy(done))
PACKET(spent_signal, "store", hsa_signal_store_relaxed(done, 0))
PACKET(no_acquire, "store", (copy(device, pinned), dispatch.header &= ~ACQUIRE))

// Something done while a valid dispatch is queued.
#define MEANWHILE(title, action)                                               \
  CASE(title) {                                                                \
    prepare("store.kd");                                                       \
    submit(&dispatch);                                                         \
    action;                                                                    \
    wait_for(done);                                                            \
  }

MEANWHILE(kernarg_changed, kernarg[8] = 1)
MEANWHILE(slot_overwritten, slot(0)->grid_size_x = 64)
MEANWHILE(free_in_use, hsa_amd_memory_pool_free(device))
MEANWHILE(revoke_in_use, grant(peer, kernarg))
MEANWHILE(unload_in_use, hsa_executable_destroy(executable))
MEANWHILE(destroy_busy_queue, hsa_queue_destroy(queue))
MEANWHILE(recycle_completion, hsa_signal_store_relaxed(done, 1))
MEANWHILE(destroy_completion, hsa_signal_destroy(done))
MEANWHILE(doorbell_ahead, ring(1))
MEANWHILE(doorbell_back, (submit(&barrier), ring(0)))
MEANWHILE(ring_overrun, for (int count = 0; count < 4; count++) submit(&barrier))
MEANWHILE(barrier_reserved, (barrier.reserved1 = 1, submit(&barrier)))
MEANWHILE(unprofiled, (wait_for(done), hsa_amd_profiling_get_dispatch_time(gpu, done, (void *)pinned)))

CASE(header_first) {
  uint64_t index = publish(&barrier);
  hsa_queue_load_read_index_scacquire(queue);
  slot(index)->completion_signal = done;
  ring(index);
}

CASE(no_release) {
  prepare("store.kd");
  dispatch.header &= ~RELEASE;
  submit(&dispatch);
  wait_for(done);
  copy(pinned, device);
}

CASE(recycle_dependency) {
  barrier.dep_signal[4] = gate;
  submit(&barrier);
  hsa_signal_store_screlease(gate, 0);
  hsa_signal_store_relaxed(gate, 1);
}

CASE(destroy_dependency) {
  copy_after(&gate, device, pinned);
  hsa_signal_destroy(gate);
}

static char pageable[SIZE];

static void *lock_pageable(void) {
  void *address;
  OK(hsa_amd_memory_lock(pageable, SIZE, NULL, 0, &address));
  return address;
}

CASE(copy_pageable) { copy(device, pageable); }
CASE(copy_host_address) { lock_pageable(), copy(device, pageable); }
CASE(copy_grant) { copy(device, allocate(cpu, FINE)); }
CASE(copy_overrun) { copy(device + 1, pinned); }
CASE(copy_overlap) { copy(device, device); }
CASE(copy_freed) { hsa_amd_memory_pool_free(device), copy(device, pinned); }
CASE(copy_nothing) { hsa_amd_memory_async_copy(device, gpu, pinned, cpu, 0, 0, NULL, done); }
CASE(copy_empty_list) { hsa_amd_memory_async_copy(device, gpu, pinned, cpu, 1, 0, &gate, done); }
CASE(copy_engine) { hsa_amd_memory_async_copy_on_engine(pinned, cpu, device, gpu, 1, 0, NULL, done, 1, false); }
CASE(unlock_in_use) { copy_after(NULL, device, lock_pageable()), hsa_amd_memory_unlock(pageable); }
CASE(unlock_agent_address) { hsa_amd_memory_unlock(lock_pageable()); }
CASE(double_free) { hsa_amd_memory_pool_free(device), hsa_amd_memory_pool_free(device); }
CASE(never_allowed) { grant(cpu, device); }
CASE(misaligned_fill) { hsa_amd_memory_fill(device + 2, 0, 1); }
CASE(reader_first) { load(), hsa_code_object_reader_destroy(reader); }
CASE(after_shut_down) { hsa_shut_down(), new_signal(); }

CASE(odd_pitch) {
  hsa_pitched_ptr_t to = {device, 6, 0}, from = {pinned, 8, 0};
  hsa_dim3_t origin = {0, 0, 0}, range = {4, 2, 1};
  hsa_amd_memory_async_copy_rect(&to, &origin, &from, &origin, &range, gpu, hsaHostToDevice, 0, NULL, done);
}

CASE(after_fork) {
  int status;
  if (fork() == 0)
    new_signal();
  wait(&status);
  _exit(WEXITSTATUS(status));
}
