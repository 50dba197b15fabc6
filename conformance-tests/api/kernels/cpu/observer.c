// Looks at the process that runs a CPU device's kernels, which may be a server on another machine.
// These are plain functions, which need no stacks or threads of their own.
#include <dirent.h>
#include <fcntl.h>
#include <stdint.h>
#include <sys/resource.h>
#include <unistd.h>

// Results are left in variables, since an allocation would disturb what is observed.
char path[64];
char text[1 << 17];
uint64_t number;

void read_text(void **args) {
  int file = open(path, O_RDONLY);
  number = 0;
  for (ssize_t count; (count = read(file, text + number, sizeof text - number)) > 0;)
    number += count;
  close(file);
}

void count_open_files(void **args) {
  DIR *folder = opendir("/proc/self/fd");
  for (number = 0; readdir(folder);)
    number++;
  closedir(folder);
}

void find_process_id(void **args) { number = getpid(); }

void limit_address_space(void **args) {
  struct rlimit limit;
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = *(uint64_t *)args[0];
  number = setrlimit(RLIMIT_AS, &limit);
}
