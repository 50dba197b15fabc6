// OpenACC on the CPU device: queues, the lifetime of memory, and shutdown.

#include "check.h"
#include <openacc.h>
#include <stdint.h>
#include <string.h>

int table[2] = {1, 2};
#pragma acc declare copyin(table)

// Holds a queue back until the host opens it, which a device in the host's address space allows.
static int gate;
static void hold(int queue) {
  __atomic_store_n(&gate, 0, __ATOMIC_SEQ_CST);
  uintptr_t address = (uintptr_t)&gate;
#pragma acc serial async(queue) firstprivate(address)
  while (!__atomic_load_n((int *)address, __ATOMIC_SEQ_CST))
    ;
}
static void release(void) { __atomic_store_n(&gate, 1, __ATOMIC_SEQ_CST); }

static size_t free_memory(void) { return acc_get_property(0, acc_device_nvidia, acc_property_free_memory); }

static void queues_wait_for_each_other(void) {
  int a[1] = {1}, b[1] = {0};
#pragma acc data copyin(a) copy(b)
  {
    hold(1);
#pragma acc serial async(1) present(a)
    a[0] += 10;
#pragma acc serial async(2) wait(1) present(a, b)
    b[0] = a[0];
#pragma acc serial async(3) present(b)
    b[0] = -1;
#pragma acc wait(3)
    CHECK(!acc_async_test(1) && !acc_async_test(2) && acc_async_test(3));
    release();
#pragma acc wait(2)
  }
  CHECK(a[0] == 1 && b[0] == 11);
}

static void sources_are_read_at_the_right_time(void) {
  int steps[3] = {0}, relay[1] = {1};
#pragma acc data copy(steps) copyin(relay)
  {
    hold(1);
    for (int i = 0; i < 3; i++) {
      int value[1] = {i + 1};
#pragma acc serial async(1) present(steps) firstprivate(i, value)
      steps[i] = value[0];
    }
#pragma acc serial async(1) present(relay)
    relay[0] = 7;
#pragma acc update self(relay) async(1)
#pragma acc update device(relay) async(1)
#pragma acc serial async(1) present(relay, steps)
    steps[0] += relay[0];
    release();
#pragma acc wait
  }
  CHECK(steps[0] == 8 && steps[1] == 2 && steps[2] == 3);
}

static void memory_outlives_queued_work(void) {
  size_t before = free_memory();
  int *block = acc_malloc(4096);
  CHECK(free_memory() <= before - 4096);
  hold(1);
#pragma acc serial async(1) deviceptr(block)
  block[0] = 1;
  acc_free(block);
  int *next = acc_malloc(4096);
  CHECK(next != block);
  acc_free(next);
  release();
#pragma acc wait
  CHECK(free_memory() == before);
}

static int second_on_device(void) {
  int seen = 0;
#pragma acc serial copyout(seen)
  seen = table[1]++;
  return seen;
}

int main(int argc, char **argv) {
  if (argc > 1) {
    printf("buffered");
#pragma acc serial async(1)
    if (argc) // or GCC drops the wait as unreachable
      exit(7);
#pragma acc wait
  }
  CHECK(acc_get_device_type() == acc_device_nvidia);
  CHECK(strlen(acc_get_property_string(0, acc_device_nvidia, acc_property_name)) > 0);
  int on_device = 0, on_host = 1;
#pragma acc serial copyout(on_device, on_host)
  on_device = acc_on_device(acc_device_not_host), on_host = acc_on_device(acc_device_host);
  CHECK(on_device && !on_host && acc_on_device(acc_device_host));
  queues_wait_for_each_other();
  sources_are_read_at_the_right_time();
  memory_outlives_queued_work();

  CHECK(second_on_device() == 2 && second_on_device() == 3 && table[1] == 2);
  acc_set_device_num(1, acc_device_nvidia);
  CHECK(second_on_device() == 2);
  acc_shutdown(acc_device_nvidia);
  acc_init(acc_device_nvidia);
  acc_set_device_num(0, acc_device_nvidia);
  CHECK(second_on_device() == 2);
  puts("passed");
}
