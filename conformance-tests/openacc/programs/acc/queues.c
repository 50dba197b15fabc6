// Async queues. A gate holds a queue still, so no case depends on timing.
#include <pthread.h>
#include <semaphore.h>
#include <stdint.h>
#include <sys/wait.h>
#include <unistd.h>

#include "check.h"

static sem_t gate;

#pragma acc routine(sem_wait) seq

static void block(int queue) {
  uintptr_t host = (uintptr_t)&gate;
#pragma acc serial async(queue) firstprivate(host)
  sem_wait((sem_t *)host);
}

static void work_waits_its_turn(void) {
  int a[1] = {1};
  block(1);
#pragma acc enter data create(a) async(1)
#pragma acc update device(a) async(1)
  CHECK(acc_is_present(a, sizeof a) && on_device(a) == UNSET);
#pragma acc parallel present(a) async(1)
  a[0]++;
#pragma acc exit data copyout(a) async(1)
  CHECK(!acc_is_present(a, sizeof a) && a[0] == 1 && !acc_async_test(1) && acc_async_test(2) && !acc_async_test_all());
  sem_post(&gate);
#pragma acc wait(1)
  CHECK(a[0] == 2 && acc_async_test_all());
}

static void new_data_is_read_at_once_unless_a_queue_owes_it(void) {
  int a[1] = {1}, b[1] = {2};
  block(1);
  acc_copyin_async(a, sizeof a, 1);
  a[0] = 0;
#pragma acc parallel copy(b) async(1)
  b[0]++;
  acc_copyin_async(b, sizeof b, 1);
  sem_post(&gate);
  acc_wait(1);
  CHECK(on_device(a) == 1 && on_device(b) == 3);
  acc_delete(a, sizeof a), acc_delete(b, sizeof b);
}

static void queues_wait_for_each_other(void) {
  int a[1] = {1}, other[1] = {0};
  acc_copyin(a, sizeof a);
  block(1);
#pragma acc parallel present(a) async(1)
  a[0] += 2;
#pragma acc parallel present(a) async(100000) wait(1)
  a[0] *= 10;
  acc_wait_all_async(3);
  acc_update_self_async(a, sizeof a, 3);
#pragma acc parallel copy(other) async(4)
  other[0] = 1;
  int queues[] = {3, acc_async_sync, 4};
  CHECK(acc_wait_any(3, queues) == 2 && other[0] == 1 && a[0] == 1 && acc_wait_any(1, queues + 1) == -1);
  sem_post(&gate);
  acc_wait(3);
  CHECK(a[0] == 30);
  acc_delete(a, sizeof a);
}

static void firstprivate_is_taken_at_once(void) {
  int seen[8], total[1] = {0};
  block(1);
#pragma acc data copyout(seen)
  {
    for (int i = 0; i < 8; i++) {
      double value = i;
      // Each copy of `total` has to wait for the one before to come back.
#pragma acc parallel async(1) firstprivate(i, value) copy(total)
      total[0] += seen[i] = value;
    }
    sem_post(&gate);
#pragma acc wait
  }
  CHECK(seen[0] == 0 && seen[7] == 7 && total[0] == 28);
}

static void memory_outlives_queued_work(void) {
  int a[64] = {5}, b[64] = {6}, got[1], *freed = (int *)acc_malloc(sizeof a);
  acc_memcpy_to_device(freed, a, sizeof a);
  block(1);
#pragma acc data copyin(a)
#pragma acc parallel async(1) deviceptr(freed) copyout(got)
  got[0] = a[0]++ + freed[0]++;
  acc_free(freed);
  // These would be given the same blocks.
  void *again = acc_malloc(sizeof a);
  acc_copyin(b, sizeof b);
  sem_post(&gate);
  acc_wait_all();
  CHECK(got[0] == 10 && on_device(b) == 6);
  acc_delete(b, sizeof b);
  acc_free(again);
}

static void queued_copies_keep_attached_pointers(void) {
  int values[1] = {1};
  struct { int before, *values, after; } s = {1, values, 2};
  block(1);
#pragma acc enter data copyin(s) async(1)
#pragma acc enter data copyin(s.values[0:1]) async(1)
#pragma acc update device(s) async(1)
#pragma acc parallel present(s) async(1)
  s.after = s.before = ++s.values[0] + 5;
#pragma acc update self(s) async(1)
  sem_post(&gate);
  acc_wait(1);
  CHECK(s.before == 7 && s.after == 7 && s.values == values && values[0] == 1);
#pragma acc exit data copyout(s.values[0:1]) async(1)
  acc_delete_async(&s, sizeof s, 1);
  acc_wait(1);
  CHECK(values[0] == 2 && !acc_is_present(&s, 1));
}

static void the_default_queue(void) {
  int first = acc_get_default_async();
  CHECK(first >= 0);
  acc_set_default_async(7);
  block(acc_async_noval);
  CHECK(!acc_async_test(7) && acc_async_test_device(7, 1));
  acc_set_default_async(acc_async_default);
  CHECK(acc_async_test(acc_async_noval) && acc_get_default_async() == first);
  acc_set_default_async(7), acc_set_default_async(first);
  CHECK(acc_async_test(acc_async_noval));
  sem_post(&gate);
  acc_wait(7);
}

static int shared[256];

static void *add_up(void *queue) {
  int sum[1] = {0};
  for (int round = 0; round < 200; round++) {
#pragma acc parallel copyin(shared) copy(sum) async((intptr_t)queue)
    sum[0] += shared[round];
  }
  acc_wait((intptr_t)queue);
  CHECK(sum[0] == 199 * 100);
  return NULL;
}

static void threads_share_a_mapping(void) {
  pthread_t threads[4];
  for (int i = 0; i < 256; i++) shared[i] = i;
  for (intptr_t i = 0; i < 4; i++) pthread_create(&threads[i], NULL, add_up, (void *)(i ? i : acc_async_sync));
  for (int i = 0; i < 4; i++) pthread_join(threads[i], NULL);
  CHECK(!acc_is_present(shared, 1));
}

static void a_child_keeps_the_mappings(void) {
  int a[1] = {1}, status;
  acc_copyin(a, sizeof a);
  if (fork() == 0) {
#pragma acc parallel present(a) async(50)
    a[0]++;
    acc_wait(50);
    _exit(on_device(a));
  }
  CHECK(wait(&status) > 0 && WIFEXITED(status) && WEXITSTATUS(status) == 2 && on_device(a) == 1);
  acc_delete(a, sizeof a);
}

int main(int argc, char **argv) {
  START(argc, argv);
  sem_init(&gate, 0, 0);
  RUN(new_data_is_read_at_once_unless_a_queue_owes_it);
  RUN(work_waits_its_turn), RUN(queues_wait_for_each_other), RUN(firstprivate_is_taken_at_once);
  RUN(memory_outlives_queued_work), RUN(queued_copies_keep_attached_pointers), RUN(the_default_queue);
  RUN(threads_share_a_mapping), RUN(a_child_keeps_the_mappings);
  return FINISH();
}
