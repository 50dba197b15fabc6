// A plain ol* program. A comment after @ names a line for the tests.
#include <offload/OffloadAPI.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>

enum { N = 1024, SIZE = N * sizeof(double), STEPS = 10 };

#define MUST(call) ((call) == OL_SUCCESS ? (void)0 : abort())

static ol_device_handle_t device;
static ol_context_handle_t context;
static ol_symbol_handle_t kernel;
static ol_queue_handle_t queue, other_queue;

static bool take(ol_device_handle_t first, void *unused) {
  device = first;
  return false;
}

static void add(void *sums, void *input) {
  ol_kernel_launch_size_args_t one = {1, {1, 1, 1}, {1, 1, 1}, 0};
  void *arguments[] = {&sums, &input};
  size_t sizes[] = {sizeof sums, sizeof input};
  MUST(olLaunchKernel(queue, device, kernel, &one, NULL, 2, arguments, sizes)); // @launch
}

static void wasteful(double *input, void *sums) {
  double *results = calloc(N, sizeof *results);
  for (int step = 0; step < STEPS; step++) {
    void *there;
    MUST(olMemAlloc(context, device, OL_ALLOC_TYPE_DEVICE, SIZE, &there)); // @alloc
    MUST(olMemcpy(queue, there, device, input, NULL, SIZE)); // @send
    // LLVM's way to name the host is by a device.
    MUST(olMemcpy(queue, sums, device, results, device, SIZE)); // @return
    add(sums, there);
    MUST(olMemcpy(queue, results, NULL, sums, device, SIZE));
    MUST(olSyncQueue(queue));
    MUST(olMemFree(context, there));
  }
  ol_code_location_t given = {"f", "given\n\xff.c", 42, 1};
  MUST(olMemcpyWithCodeLoc(other_queue, sums, device, input, NULL, SIZE, &given));
  MUST(olSyncQueue(other_queue));
  printf("%g\n", results[0]);
  free(results);
}

static void change(void *input) { ((double *)input)[1]++; }
static void unmap(void *pages) { munmap(pages, SIZE); }

// Host memory that changes or goes while work is queued, and calls that must fail as they always do.
static void treacherous(double *input, void *sums) {
  void *there;
  MUST(olMemAlloc(context, device, OL_ALLOC_TYPE_DEVICE, SIZE, &there));
  for (int step = 0; step < STEPS; step++) {
    MUST(olLaunchHostFunction(queue, change, input));
    MUST(olMemcpy(queue, there, device, input, NULL, SIZE));
    add(sums, there);
    void *pages = mmap(NULL, SIZE, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    MUST(olMemcpy(queue, pages, NULL, sums, device, SIZE));
    MUST(olLaunchHostFunction(queue, unmap, pages));
    MUST(olSyncQueue(queue));
  }
  int refused = olMemcpy(queue, there, device, input, NULL, (size_t)1 << 40) != OL_SUCCESS;
  refused += olMemcpy(queue, (void *)4096, device, NULL, NULL, SIZE) != OL_SUCCESS;
  printf("%d refused\n", refused);
}

int main(int count, char **words) {
  static char image[1 << 20];
  size_t size = fread(image, 1, sizeof image, fopen(words[1], "rb"));
  ol_program_handle_t program;
  MUST(olInit(NULL));
  MUST(olIterateCompatibleDevices(image, size, take, NULL));
  MUST(olCreateContext(1, &device, &context));
  MUST(olCreateProgram(context, device, image, size, &program));
  MUST(olGetSymbol(program, "add", OL_SYMBOL_KIND_KERNEL, &kernel));
  MUST(olCreateQueue(context, device, &queue));
  MUST(olCreateQueue(context, device, &other_queue));

  double *input = calloc(N, sizeof *input);
  void *sums;
  input[1] = 3;
  MUST(olMemAlloc(context, device, OL_ALLOC_TYPE_DEVICE, SIZE, &sums));
  (strcmp(words[2], "wasteful") ? treacherous : wasteful)(input, sums);
  MUST(olShutDown());
}
