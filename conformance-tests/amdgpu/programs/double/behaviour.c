// What the double does for a caller that breaks no rule.
#include "runtime.h"

CASE(copies_are_late_and_pass_each_other) {
  char *other = grant(gpu, allocate(cpu, FINE));
  hsa_signal_t first = copy_after(NULL, device, pinned);
  other[0] = 2;
  copy(device, other);
  pinned[0] = 1;
  wait_for(first);
  copy(other, device);
  CHECK(other[0] == 1);
}

CASE(a_waiting_copy_holds_up_its_engine) {
  copy_after(&gate, device, pinned);
  hsa_signal_t later = copy_after(NULL, device, pinned);
  CHECK(stays_pending(later));
  OK(hsa_amd_memory_async_copy(pinned, cpu, device, gpu, SIZE, 0, NULL, done));
  wait_for(done);
  hsa_signal_store_screlease(gate, 0);
  wait_for(later);
}

// A dispatch that completes `gate`, and then a barrier packet, which alone is waited for.
static void run_two(int barrier_bit) {
  prepare("store.kd");
  dispatch.completion_signal = gate;
  submit(&dispatch);
  barrier.header = HSA_PACKET_TYPE_BARRIER_AND | barrier_bit;
  barrier.completion_signal = done;
  submit(&barrier);
  wait_for(done);
  CHECK(hsa_queue_load_read_index_scacquire(queue) == 2 && (slot(0)->header & 0xff) == HSA_PACKET_TYPE_INVALID);
}

CASE(the_barrier_bit_orders_packets) {
  run_two(BARRIER_BIT);
  CHECK(hsa_signal_load_scacquire(gate) == 0);
}

CASE(nothing_else_does) {
  run_two(0);
  CHECK(hsa_signal_load_scacquire(gate) == 1);
}

static bool open_gate(hsa_signal_value_t value, void *unused) {
  hsa_signal_store_screlease(gate, 0);
  return false;
}

CASE(a_barrier_waits_for_a_handler) {
  barrier.dep_signal[2] = gate;
  barrier.completion_signal = done;
  submit(&barrier);
  CHECK(stays_pending(done));
  OK(hsa_amd_signal_async_handler(copy_after(NULL, device, pinned), HSA_SIGNAL_CONDITION_LT, 1, open_gate, NULL));
  wait_for(done);
}

CASE(the_ring_wraps) {
  for (uint64_t index = 0; index < 50; index++) {
    while (index - hsa_queue_load_read_index_scacquire(queue) >= queue->size)
      ;
    submit(&barrier);
  }
}

CASE(launch_store) {
  hsa_amd_profiling_dispatch_time_t time;
  uint64_t now;
  prepare("store.kd");
  OK(hsa_amd_profiling_set_profiler_enabled(queue, 1));
  kernarg[8] = 42;
  dispatch.group_segment_size += 16;
  submit(&dispatch);
  OK(hsa_amd_memory_fill(device, 0x04030201, 2));
  wait_for(done);
  OK(hsa_amd_profiling_get_dispatch_time(gpu, done, &time));
  OK(hsa_system_get_info(HSA_SYSTEM_INFO_TIMESTAMP, &now));
  CHECK(0 < time.start && time.start <= time.end && time.end <= now);
}

CASE(errors_are_not_breaches) {
  hsa_executable_symbol_t symbol;
  prepare("store.kd");
  const char *unknown[] = {"store", "tile", "absent"};
  for (int index = 0; index < 3; index++)
    CHECK(hsa_executable_get_symbol_by_name(executable, unknown[index], &gpu, &symbol) == HSA_STATUS_ERROR_INVALID_SYMBOL_NAME);
  CHECK(hsa_executable_get_symbol_by_name(executable, "seven", &peer, &symbol) == HSA_STATUS_ERROR_INVALID_SYMBOL_NAME);
  CHECK(hsa_queue_create(gpu, 4, HSA_QUEUE_TYPE_MULTI, NULL, NULL, 0, 0, &queue) == HSA_STATUS_ERROR_OUT_OF_RESOURCES);
  CHECK(hsa_amd_memory_pool_allocate(pool_of(gpu, COARSE), 1 << 20, 0, (void **)&device) == HSA_STATUS_ERROR_OUT_OF_RESOURCES);
}

CASE(load) { printf("status %#x\n", load()); }

CASE(touch_device_memory) { *(volatile char *)device = 1; }

CASE(touch_agent_address) {
  static char pageable;
  void *address;
  OK(hsa_amd_memory_lock(&pageable, 1, NULL, 0, &address));
  *(volatile char *)address = 1;
}

CASE(queue_error) {
  prepare("store.kd");
  submit(&dispatch);
  while (!queue_error)
    CHECK(stays_pending(done));
  CHECK(queue_error == HSA_STATUS_ERROR_EXCEPTION && stays_pending(done));
  OK(hsa_queue_destroy(queue));
}

static hsa_status_t note_fault(const hsa_amd_event_t *event, void *unused) {
  CHECK(event->event_type == HSA_AMD_GPU_MEMORY_FAULT_EVENT && event->memory_fault.agent.handle == gpu.handle);
  hsa_signal_store_screlease(gate, 0);
  return getenv("DECLINE") ? HSA_STATUS_ERROR : HSA_STATUS_SUCCESS;
}

CASE(memory_fault) {
  OK(hsa_amd_register_system_event_handler(note_fault, NULL));
  prepare("store.kd");
  submit(&dispatch);
  CHECK(stays_pending(done));
  wait_for(gate);
  CHECK(stays_pending(copy_after(NULL, device, pinned)));
  OK(hsa_shut_down());
}

CASE(leak_everything) {
  OK(load());
  OK(hsa_amd_memory_lock(&queue, 1, NULL, 0, &(void *){0}));
}

CASE(symbols) {
  printf("versioned %d, prefetch %d\n", !!dlvsym(RTLD_DEFAULT, "hsa_init", "ROCR_1"),
         !!dlsym(RTLD_DEFAULT, "hsa_amd_svm_prefetch_async"));
}
