#pragma once

#include "client.h"
#include <sys/wait.h>
#include <unistd.h>

// The child's calls on the GPUs fail, and it prints why. `memory` is the first GPU's.
static void fork_after_a_launch(void *memory) {
  ol_symbol_handle_t kernel = load_kernel(0, "tiled");
  OK(launch(0, kernel, 0));
  if (fork() == 0) {
    void *more;
    CHECK(olMemcpy(queues[0], memory, gpus[0], "x", host, 1));
    CHECK(launch(0, kernel, 0) && olSyncQueue(queues[0]));
    ol_result_t error = olMemAlloc(context, gpus[1], OL_ALLOC_TYPE_DEVICE, 1, &more);
    CHECK(error);
    puts(error->Details);
    CHECK(!olShutDown());
    exit(0);
  }
  int status;
  CHECK(wait(&status) > 0 && status == 0);
}
