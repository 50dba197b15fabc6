// Computes y = 2x + y on the first device that takes the image: saxpy IMAGE
#include <offload/OffloadAPI.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 100000, GROUP_SIZE = 256 };

static void check(ol_result_t result) {
  if (result) {
    fprintf(stderr, "saxpy: %s\n", result->Details);
    exit(1);
  }
}

static bool take_first(ol_device_handle_t device, void *first) {
  *(ol_device_handle_t *)first = device;
  return false;
}

static void *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  long end = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
  void *bytes = end < 0 ? NULL : malloc(*size = (size_t)end);
  if (!bytes || fseek(file, 0, SEEK_SET) != 0 || fread(bytes, 1, *size, file) != *size) {
    perror(path);
    exit(1);
  }
  fclose(file);
  return bytes;
}

int main(int argc, char **argv) {
  if (argc != 2) {
    fputs("usage: saxpy IMAGE\n", stderr);
    return 2;
  }
  size_t image_size;
  void *image = read_file(argv[1], &image_size);

  check(olInit(NULL));
  ol_device_handle_t device = NULL;
  check(olIterateCompatibleDevices(image, image_size, take_first, &device));
  if (!device) {
    fputs("saxpy: no device takes the image\n", stderr);
    return 1;
  }
  ol_context_handle_t context;
  ol_queue_handle_t queue;
  ol_program_handle_t program;
  ol_symbol_handle_t kernel;
  check(olCreateContext(1, &device, &context));
  check(olCreateQueue(context, device, &queue));
  check(olCreateProgram(context, device, image, image_size, &program));
  check(olGetSymbol(program, "saxpy", OL_SYMBOL_KIND_KERNEL, &kernel));

  static float x[N], y[N];
  for (int i = 0; i < N; i++) {
    x[i] = (float)i;
    y[i] = 1;
  }
  void *device_x, *device_y;
  check(olMemAlloc(context, device, OL_ALLOC_TYPE_DEVICE, sizeof x, &device_x));
  check(olMemAlloc(context, device, OL_ALLOC_TYPE_DEVICE, sizeof y, &device_y));
  check(olMemcpy(queue, device_x, device, x, NULL, sizeof x));
  check(olMemcpy(queue, device_y, device, y, NULL, sizeof y));

  uint32_t n = N;
  float a = 2;
  void *arguments[] = {&n, &a, &device_x, &device_y};
  size_t sizes[] = {sizeof n, sizeof a, sizeof device_x, sizeof device_y};
  ol_kernel_launch_size_args_t grid = {1, {(N + GROUP_SIZE - 1) / GROUP_SIZE, 1, 1}, {GROUP_SIZE, 1, 1}, 0};
  check(olLaunchKernel(queue, device, kernel, &grid, NULL, 4, arguments, sizes));
  check(olMemcpy(queue, y, NULL, device_y, device, sizeof y));
  check(olSyncQueue(queue));

  double sum = 0;
  for (int i = 0; i < N; i++)
    sum += y[i];
  printf("The sum of y is %.0f\n", sum);

  // The context takes all that it owns with it.
  check(olDestroyContext(context));
  check(olShutDown());
  free(image);
}
