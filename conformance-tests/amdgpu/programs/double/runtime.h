// ROCr, started: a queue on the first GPU, memory of each kind, and a kernel if there is an image.
#pragma once
#define _GNU_SOURCE

#include "cases.h"
#include <hsa/hsa_ext_amd.h>
#include <stdbool.h>
#include <unistd.h>

#define OK(call) CHECK((call) == HSA_STATUS_SUCCESS)

enum { SIZE = 4096, FINE = 2, KERNARG = 3, COARSE = 4 };
enum {
  BARRIER_BIT = 1 << HSA_PACKET_HEADER_BARRIER,
  ACQUIRE = HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCACQUIRE_FENCE_SCOPE,
  RELEASE = HSA_FENCE_SCOPE_SYSTEM << HSA_PACKET_HEADER_SCRELEASE_FENCE_SCOPE,
};

static hsa_agent_t agents[3], cpu, gpu, peer;
static hsa_queue_t *queue;
static hsa_signal_t done, gate;
static hsa_code_object_reader_t reader;
static hsa_executable_t executable;
static char *device, *pinned, *kernarg;
static _Atomic hsa_status_t queue_error;
// Valid as `prepare` leaves them.
static hsa_kernel_dispatch_packet_t dispatch;
static hsa_barrier_and_packet_t barrier;

static hsa_status_t note_agent(hsa_agent_t agent, void *count) {
  agents[(*(int *)count)++] = agent;
  return HSA_STATUS_SUCCESS;
}

static hsa_status_t match_pool(hsa_amd_memory_pool_t pool, void *wanted) {
  uint32_t flags;
  OK(hsa_amd_memory_pool_get_info(pool, HSA_AMD_MEMORY_POOL_INFO_GLOBAL_FLAGS, &flags));
  if (flags != *(uint64_t *)wanted)
    return HSA_STATUS_SUCCESS;
  *(uint64_t *)wanted = pool.handle;
  return HSA_STATUS_INFO_BREAK;
}

static inline hsa_amd_memory_pool_t pool_of(hsa_agent_t agent, uint64_t flags) {
  CHECK(hsa_amd_agent_iterate_memory_pools(agent, match_pool, &flags) == HSA_STATUS_INFO_BREAK);
  return (hsa_amd_memory_pool_t){flags};
}

static inline char *allocate(hsa_agent_t agent, int flags) {
  void *memory;
  OK(hsa_amd_memory_pool_allocate(pool_of(agent, flags), SIZE, 0, &memory));
  return memory;
}

static inline char *grant(hsa_agent_t agent, char *memory) {
  OK(hsa_amd_agents_allow_access(1, &agent, NULL, memory));
  return memory;
}

static inline hsa_signal_t new_signal(void) {
  hsa_signal_t signal;
  OK(hsa_signal_create(1, 0, NULL, &signal));
  return signal;
}

static inline void wait_for(hsa_signal_t signal) {
  while (hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, UINT64_MAX, HSA_WAIT_STATE_BLOCKED))
    ;
}

// Waits long enough for work that can run to do so.
static inline bool stays_pending(hsa_signal_t signal) {
  return hsa_signal_wait_scacquire(signal, HSA_SIGNAL_CONDITION_EQ, 0, 2000000, HSA_WAIT_STATE_BLOCKED);
}

static inline hsa_signal_t copy_after(hsa_signal_t *dependency, void *to, void *from) {
  hsa_signal_t copied = new_signal();
  OK(hsa_amd_memory_async_copy(to, gpu, from, cpu, SIZE, dependency != NULL, dependency, copied));
  return copied;
}

static inline void copy(void *to, void *from) { wait_for(copy_after(NULL, to, from)); }

static inline hsa_kernel_dispatch_packet_t *slot(uint64_t index) {
  return (hsa_kernel_dispatch_packet_t *)queue->base_address + index % queue->size;
}

static inline uint64_t publish(const void *packet) {
  uint64_t index = hsa_queue_add_write_index_relaxed(queue, 1);
  memcpy((char *)slot(index) + 4, (const char *)packet + 4, 60);
  __atomic_store_n((uint32_t *)slot(index), *(const uint32_t *)packet, __ATOMIC_RELEASE);
  return index;
}

static inline void ring(uint64_t index) { hsa_signal_store_screlease(queue->doorbell_signal, index); }

static inline void submit(const void *packet) { ring(publish(packet)); }

static inline hsa_status_t load(void) {
  file_t image = read_file(0);
  OK(hsa_code_object_reader_create_from_memory(image.bytes, image.size, &reader));
  OK(hsa_executable_create_alt(HSA_PROFILE_BASE, HSA_DEFAULT_FLOAT_ROUNDING_MODE_DEFAULT, NULL, &executable));
  return hsa_executable_load_agent_code_object(executable, gpu, reader, NULL, NULL);
}

static inline void prepare(const char *name) {
  hsa_executable_symbol_t symbol;
  OK(load());
  OK(hsa_executable_freeze(executable, NULL));
  OK(hsa_executable_get_symbol_by_name(executable, name, &gpu, &symbol));
  dispatch = (hsa_kernel_dispatch_packet_t){
      .header = HSA_PACKET_TYPE_KERNEL_DISPATCH | BARRIER_BIT | ACQUIRE | RELEASE,
      .setup = 1,
      .workgroup_size_x = 64, .workgroup_size_y = 1, .workgroup_size_z = 1,
      .grid_size_x = 192, .grid_size_y = 1, .grid_size_z = 1,
      .kernarg_address = kernarg,
      .completion_signal = done,
  };
#define READ(what, field) OK(hsa_executable_symbol_get_info(symbol, HSA_EXECUTABLE_SYMBOL_INFO_KERNEL_##what, &dispatch.field))
  READ(OBJECT, kernel_object);
  READ(GROUP_SEGMENT_SIZE, group_segment_size);
  READ(PRIVATE_SEGMENT_SIZE, private_segment_size);
}

static void note_error(hsa_status_t status, hsa_queue_t *source, void *unused) { queue_error = status; }

int main(int count, char **arguments) {
  OK(hsa_init());
  OK(hsa_iterate_agents(note_agent, &(int){0}));
  cpu = agents[0], gpu = agents[1], peer = agents[2];
  OK(hsa_queue_create(gpu, 4, HSA_QUEUE_TYPE_MULTI, note_error, NULL, UINT32_MAX, UINT32_MAX, &queue));
  done = new_signal(), gate = new_signal();
  device = allocate(gpu, COARSE);
  pinned = grant(gpu, allocate(cpu, FINE));
  kernarg = memset(grant(gpu, allocate(cpu, KERNARG)), 0, SIZE);
  memcpy(kernarg, &device, sizeof device);
  barrier = (hsa_barrier_and_packet_t){.header = HSA_PACKET_TYPE_BARRIER_AND | BARRIER_BIT | ACQUIRE | RELEASE};
  run_case(arguments);
}
