// PoCL's CPU device, with one in-order queue.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>

#include "contender.h"
#include "file.h"

#define CHECK(call) expect((call) == CL_SUCCESS, #call)
#define CREATE(function, ...)                                                                                          \
  ({                                                                                                                   \
    cl_int status;                                                                                                     \
    __auto_type object = function(__VA_ARGS__, &status);                                                               \
    expect(status == CL_SUCCESS, #function);                                                                           \
    object;                                                                                                            \
  })

static cl_command_queue queue;
static cl_kernel empty, triads[2], product;
static cl_mem buffers[3];
static size_t bytes;

static cl_device_id find_pocl(void) {
  cl_platform_id platforms[16];
  cl_uint count;
  CHECK(clGetPlatformIDs(16, platforms, &count));
  cl_device_id device = NULL;
  for (cl_uint i = 0; i < count && i < 16; i++) {
    char name[256];
    CHECK(clGetPlatformInfo(platforms[i], CL_PLATFORM_NAME, sizeof name, name, NULL));
    if (!strcmp(name, "Portable Computing Language"))
      CHECK(clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_CPU, 1, &device, NULL));
  }
  expect(device != NULL, "finding PoCL");
  return device;
}

static cl_kernel with_buffers(cl_kernel kernel) {
  for (int i = 0; i < 3; i++)
    CHECK(clSetKernelArg(kernel, i, sizeof(cl_mem), &buffers[i]));
  return kernel;
}

bool start(arrays all, const char *kernels_file) {
  cl_device_id device = find_pocl();
  cl_context context = CREATE(clCreateContext, NULL, 1, &device, NULL, NULL);
  queue = CREATE(clCreateCommandQueueWithProperties, context, device, NULL);
  bytes = all.length * sizeof(float);
  for (int i = 0; i < 3; i++)
    buffers[i] = CREATE(clCreateBuffer, context, CL_MEM_USE_HOST_PTR, bytes, ((float *[]){all.a, all.b, all.c})[i]);

  size_t size;
  const char *source = read_file(kernels_file, &size);
  cl_program program = CREATE(clCreateProgramWithSource, context, 1, &source, &size);
  char options[32];
  snprintf(options, sizeof options, "-DTILE=%d", TILE);
  CHECK(clBuildProgram(program, 1, &device, options, NULL, NULL));
  empty = CREATE(clCreateKernel, program, "empty");
  triads[false] = with_buffers(CREATE(clCreateKernel, program, "triad"));
  triads[true] = with_buffers(CREATE(clCreateKernel, program, "masked_triad"));
  product = with_buffers(CREATE(clCreateKernel, program, "product"));
  return true;
}

static void run(cl_kernel kernel, cl_uint axes, const size_t *items, const size_t *group_size) {
  CHECK(clEnqueueNDRangeKernel(queue, kernel, axes, NULL, items, group_size, 0, NULL, NULL));
  CHECK(clFinish(queue));
}

void run_empty(size_t groups, size_t group_size) { run(empty, 1, (size_t[]){groups * group_size}, &group_size); }

void run_triad(size_t length, bool is_masked) {
  CHECK(clSetKernelArg(triads[is_masked], 3, sizeof length, &length));
  run(triads[is_masked], 1, &length, (size_t[]){GROUP});
}

void run_product(size_t order) {
  CHECK(clSetKernelArg(product, 3, sizeof order, &order));
  run(product, 2, (size_t[]){order, order}, (size_t[]){TILE, TILE});
}

void fetch(void) {
  void *mapped = CREATE(clEnqueueMapBuffer, queue, buffers[0], CL_TRUE, CL_MAP_READ, 0, bytes, 0, NULL, NULL);
  CHECK(clEnqueueUnmapMemObject(queue, buffers[0], mapped, 0, NULL, NULL));
  CHECK(clFinish(queue));
}
