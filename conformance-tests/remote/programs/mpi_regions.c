// An OpenMP program that knows nothing of MPI. It offloads at the times that its argument names, and exits with 3.
#include <omp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *times = "";

static void offload_if(const char *time) {
  if (!strstr(times, time))
    return;
  pid_t process = 0;
#pragma omp target map(from : process)
  process = getpid();
  printf("%s: %s\n", time, process == getpid() ? "here" : "elsewhere");
}

static void handler(void) { offload_if("handler"); }

__attribute__((destructor)) static void destructor(void) { offload_if("destructor"); }

int main(int count, char **arguments) {
  times = count > 1 ? arguments[1] : "";
  // It is older than any of MPI's, and so runs after them.
  atexit(handler);
  offload_if("main");
  if (strstr(times, "own device")) {
    // An image that is loaded after MPI moves liboffload behind MPI in the loader's order of destructors.
#pragma omp target device(omp_get_num_devices() - 1)
    omp_get_num_threads();
  }
  if (strstr(times, "child")) {
    fflush(stdout);
    if (!fork())
      execl(arguments[0], arguments[0], "main", NULL);
    wait(NULL);
  }
  return 3;
}
