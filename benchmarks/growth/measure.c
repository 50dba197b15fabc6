// Runs a command, and prints the user and system seconds that it and its children took, and the peak bytes of the largest.
// A process's peak starts at its parent's, so that has to be as small as this.
#include <stdio.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

static double seconds(struct timeval time) { return time.tv_sec + time.tv_usec / 1e6; }

int main(int argc, char **argv) {
  if (fork() == 0) {
    execv(argv[1], argv + 1);
    perror(argv[1]);
    _exit(1);
  }
  int status;
  struct rusage usage;
  if (wait3(&status, 0, &usage) < 0 || status != 0)
    return 1;
  printf("%f %f %ld\n", seconds(usage.ru_utime), seconds(usage.ru_stime), usage.ru_maxrss * 1024);
}
