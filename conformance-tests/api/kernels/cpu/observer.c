// Looks at the process that runs a CPU device's kernels, which may be a server on another machine.
#include "kernel.h"

#include <dirent.h>
#include <fcntl.h>
#include <sys/resource.h>
#include <unistd.h>

// Results are left in variables, since an allocation would disturb what is observed.
char path[64];
char text[1 << 17];
uint64_t number;

KERNEL_WITHOUT_PARAMETERS(read_text) {
  int file = open(path, O_RDONLY);
  number = 0;
  for (ssize_t count; (count = read(file, text + number, sizeof text - number)) > 0;)
    number += count;
  close(file);
}

KERNEL_WITHOUT_PARAMETERS(count_open_files) {
  DIR *folder = opendir("/proc/self/fd");
  for (number = 0; readdir(folder);)
    number++;
  closedir(folder);
}

KERNEL_WITHOUT_PARAMETERS(find_process_id) { number = getpid(); }

KERNEL(limit_address_space, (uint64_t, bytes)) {
  struct rlimit limit;
  getrlimit(RLIMIT_AS, &limit);
  limit.rlim_cur = bytes;
  number = setrlimit(RLIMIT_AS, &limit);
}
