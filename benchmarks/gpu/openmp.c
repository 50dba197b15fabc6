// The OpenMP contender. One binary runs on our libomptarget and on LLVM's.
#include <omp.h>

#include "memory.h"
#include "operation.h"
#include "triad.h"

// Both runtimes export these, though omp.h does not declare them.
void *llvm_omp_target_alloc_host(size_t bytes, int device);
void llvm_omp_target_free_host(void *memory, int device);

enum { DEVICE = 0, SMALL = 64, SUMMED = 1 << 16 };

// Three arrays that stay on the device, and three that each region maps anew.
static double present_a[SMALL], present_b[SMALL], present_c[SMALL];
static double fresh_a[SMALL], fresh_b[SMALL], fresh_c[SMALL];
static long sum;

static void *allocated(void *memory, size_t bytes) {
  if (!memory) errx(1, "the OpenMP runtime cannot allocate %zu bytes", bytes);
  return memory;
}

void *device_allocate(size_t bytes) { return allocated(omp_target_alloc(bytes, DEVICE), bytes); }
void device_free(void *memory) { omp_target_free(memory, DEVICE); }
void *pinned_allocate(size_t bytes) { return allocated(llvm_omp_target_alloc_host(bytes, DEVICE), bytes); }
void pinned_free(void *memory) { llvm_omp_target_free_host(memory, DEVICE); }

void copy_to_device(void *device, const void *host, size_t bytes) {
  if (omp_target_memcpy(device, host, bytes, 0, 0, DEVICE, omp_get_initial_device())) errx(1, "a copy failed");
}

void copy_from_device(void *host, const void *device, size_t bytes) {
  if (omp_target_memcpy(host, device, bytes, 0, 0, omp_get_initial_device(), DEVICE)) errx(1, "a copy failed");
}

static void launch_and_wait(long count) {
  while (count--) {
#pragma omp target
    {}
  }
}

static void launch_queued(long count) {
  while (count--) {
#pragma omp target nowait
    {}
  }
#pragma omp taskwait
}

static void fill(void) {
  double *a = get_triad_arrays()->a, *b = get_triad_arrays()->b, *c = get_triad_arrays()->c;
  int length = sizes.triad_length;
#pragma omp target teams distribute parallel for is_device_ptr(a, b, c)
  for (int i = 0; i < length; i++) {
    a[i] = -1;
    b[i] = TRIAD_B(i);
    c[i] = TRIAD_C(i);
  }
}

// The geometry is the runtime's choice.
static void triad(long count) {
  double *a = get_triad_arrays()->a, *b = get_triad_arrays()->b, *c = get_triad_arrays()->c;
  int length = sizes.triad_length;
  while (count--) {
#pragma omp target teams distribute parallel for is_device_ptr(a, b, c)
    for (int i = 0; i < length; i++) a[i] = b[i] + TRIAD_SCALE * c[i];
  }
}

static void set_terms(double *a, double *b, double *c) {
  for (int i = 0; i < SMALL; i++) a[i] = -1, b[i] = i, c[i] = 2 * i;
}

static void expect_sums(const double *a, const char *what) {
  for (int i = 0; i < SMALL && kernels_run(); i++) expect(a[i] == 3 * i, what);
}

static void make_present(void) {
  set_terms(present_a, present_b, present_c);
#pragma omp target enter data map(always, to : present_a, present_b, present_c)
}

static void region_present_data(long count) {
  while (count--) {
#pragma omp target teams distribute parallel for
    for (int i = 0; i < SMALL; i++) present_a[i] = present_b[i] + present_c[i];
  }
}

static void check_present(void) {
#pragma omp target update from(present_a)
  expect_sums(present_a, "a region with present data");
}

static void set_fresh(void) { set_terms(fresh_a, fresh_b, fresh_c); }

static void region_fresh_maps(long count) {
  while (count--) {
#pragma omp target teams distribute parallel for map(from : fresh_a) map(to : fresh_b, fresh_c)
    for (int i = 0; i < SMALL; i++) fresh_a[i] = fresh_b[i] + fresh_c[i];
  }
}

static void check_fresh(void) { expect_sums(fresh_a, "a region that maps its arrays"); }

static void region_reduction(long count) {
  while (count--) {
    sum = 0;
#pragma omp target teams distribute parallel for reduction(+ : sum)
    for (int i = 0; i < SUMMED; i++) sum += i;
  }
}

static void check_sum(void) { expect(!kernels_run() || sum == SUMMED * (SUMMED - 1L) / 2, "a reduction"); }

const operation launch_operations[] = {
    {"launch_and_wait", launch_and_wait},
    {"launch_queued", launch_queued},
    {"triad", triad, fill, check_triad},
    {"region_present_data", region_present_data, make_present, check_present},
    {"region_fresh_maps", region_fresh_maps, set_fresh, check_fresh},
    {"region_reduction", region_reduction, NULL, check_sum},
    {},
};

void *start(void) {
  int is_on_host = 0;
#pragma omp target map(tofrom : is_on_host)
  is_on_host = omp_is_initial_device();
  expect(!is_on_host, "the region ran on the host");
  return llvm_omp_target_alloc_host;
}

void stop(void) {
#pragma omp target exit data map(delete : present_a, present_b, present_c)
}
