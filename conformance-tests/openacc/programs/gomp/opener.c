// Opens, uses and closes a library twice, and tells how many images the process still has mapped.

#include "check.h"
#include <dlfcn.h>
#include <omp.h>
#include <string.h>

static int mapped_images(void) {
  FILE *maps = fopen("/proc/self/maps", "r");
  int count = 0;
  for (char line[4096]; fgets(line, sizeof line, maps);)
    count += strstr(line, "offload-image") && strstr(line, "r-xp");
  fclose(maps);
  return count;
}

int main(int argc, char **argv) {
  if (argc > 2)
    omp_get_num_devices();
  for (int round = 0; round < 2; round++) {
    void *library = dlopen(argv[1], RTLD_NOW);
    CHECK(library);
    int (*next)(void) = dlsym(library, "next_on_device");
    int first = next(), second = next(), open = mapped_images();
    dlclose(library);
    printf("%d %d, images %d then %d\n", first, second, open, mapped_images());
  }
  omp_get_num_devices();
}
