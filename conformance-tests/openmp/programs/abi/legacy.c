// The entry points of compilers older than any that is installed, called as those called them.
//! libraries = [{ source = "old_kernels.c", without-openmp = true }]
//! cpu-only = "it registers a CPU image by hand"
#include "device.h"

#include <fcntl.h>
#include <sys/mman.h>

enum { TO = 0x1, FROM = 0x2, PARAMETER = 0x20, LITERAL = 0x100, COUNT = 8 };

typedef struct {
  void *address;
  const char *name;
  uint64_t size;
  int32_t flags, data;
} Entry;

typedef struct {
  char *start, *end;
  Entry *entries, *entries_end;
} Image;

typedef struct {
  int32_t count;
  Image *images;
  Entry *entries, *entries_end;
} Descriptor;

// Version 1 ends after the trip count.
typedef struct {
  uint32_t version, count;
  void **bases, **begins;
  int64_t *sizes, *types;
  void **names, **mappers;
  uint64_t trips, flags;
  uint32_t teams[3], threads[3], group_memory;
} KernelArguments;

#define MAPS int32_t count, void **bases, void **begins, int64_t *sizes, int64_t *types
#define MAPPERS void **names, void **mappers
#define TEAMS int32_t teams, int32_t threads
#define DEPENDENCES int32_t, void *, int32_t, void *

void __tgt_register_lib(Descriptor *), __tgt_register_requires(int64_t);
void __tgt_rtl_init(void), __tgt_rtl_deinit(void), __tgt_init_all_rtls(void);
void __kmpc_push_target_tripcount(int64_t device, uint64_t trips);
void __kmpc_push_target_tripcount_mapper(void *, int64_t device, uint64_t trips);

typedef void Data(int64_t device, MAPS), DataNowait(int64_t device, MAPS, DEPENDENCES);
Data __tgt_target_data_begin, __tgt_target_data_update, __tgt_target_data_end;
DataNowait __tgt_target_data_begin_nowait, __tgt_target_data_update_nowait, __tgt_target_data_end_nowait;

int __tgt_target(int64_t device, void *key, MAPS);
int __tgt_target_nowait(int64_t device, void *key, MAPS, DEPENDENCES);
int __tgt_target_teams(int64_t device, void *key, MAPS, TEAMS);
int __tgt_target_teams_nowait(int64_t device, void *key, MAPS, TEAMS, DEPENDENCES);
int __tgt_target_mapper(void *, int64_t device, void *key, MAPS, MAPPERS);
int __tgt_target_nowait_mapper(void *, int64_t device, void *key, MAPS, MAPPERS, DEPENDENCES);
int __tgt_target_teams_mapper(void *, int64_t device, void *key, MAPS, MAPPERS, TEAMS);
int __tgt_target_teams_nowait_mapper(void *, int64_t device, void *key, MAPS, MAPPERS, TEAMS, DEPENDENCES);
int __tgt_target_kernel(void *, int64_t device, TEAMS, void *key, KernelArguments *);
int __tgt_target_kernel_nowait(void *, int64_t device, TEAMS, void *key, KernelArguments *, DEPENDENCES);

static char key;
static int values[COUNT];
static void *pointers[] = {values, (void *)COUNT, (void *)2};
static int64_t sizes[] = {sizeof values, 8, 8};
static int64_t types[] = {TO | FROM | PARAMETER, LITERAL | PARAMETER, LITERAL | PARAMETER};

// The arguments of `scale(values, COUNT, 2)`.
#define DOUBLING 3, pointers, pointers, sizes, types
#define VALUES(type) 1, pointers, pointers, sizes, (int64_t[]){type}
#define NO_MAPPERS NULL, NULL
#define NO_DEPENDENCES 0, NULL, 0, NULL

static void register_old_image(void) {
  static Entry entry = {&key, "scale"};
  static Image image = {.entries = &entry, &entry + 1};
  static Descriptor descriptor = {1, &image, &entry, &entry + 1};
  int file = open(library_paths[0], O_RDONLY);
  off_t size = lseek(file, 0, SEEK_END);
  image.start = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
  CHECK(image.start != MAP_FAILED);
  image.end = image.start + size;
  __tgt_register_lib(&descriptor);
}

#define CHECK_DOUBLES(launch)                                                                            \
  do {                                                                                                   \
    FILL(values, COUNT, i);                                                                              \
    CHECK_EQ(launch, 0);                                                                                 \
    _Pragma("omp taskwait") CHECK_EACH(values, COUNT, 2 * i);                                            \
    CHECK(!is_present(values));                                                                          \
  } while (0)

CASE(blocking_launches) {
  register_old_image();
  CHECK_DOUBLES(__tgt_target(-1, &key, DOUBLING));
  CHECK_DOUBLES(__tgt_target_mapper(NULL, -1, &key, DOUBLING, NO_MAPPERS));
  __kmpc_push_target_tripcount(-1, COUNT);
  CHECK_DOUBLES(__tgt_target_teams(-1, &key, DOUBLING, 4, 2));
  __kmpc_push_target_tripcount_mapper(NULL, -1, COUNT);
  CHECK_DOUBLES(__tgt_target_teams_mapper(NULL, -1, &key, DOUBLING, NO_MAPPERS, 0, 0));
}

static void check_nowait_launches(void) {
  CHECK_DOUBLES(__tgt_target_nowait(-1, &key, DOUBLING, NO_DEPENDENCES));
  CHECK_DOUBLES(__tgt_target_nowait_mapper(NULL, -1, &key, DOUBLING, NO_MAPPERS, NO_DEPENDENCES));
  CHECK_DOUBLES(__tgt_target_teams_nowait(-1, &key, DOUBLING, 4, 2, NO_DEPENDENCES));
  CHECK_DOUBLES(__tgt_target_teams_nowait_mapper(NULL, -1, &key, DOUBLING, NO_MAPPERS, 0, 0, NO_DEPENDENCES));
}

CASE(nowait_launches) {
  register_old_image();
  check_nowait_launches();
}

// Old compilers made no task for a region without `depend`.
CASE(nowait_launches_from_a_thread_of_a_team) {
  register_old_image();
#pragma omp parallel num_threads(2)
#pragma omp single
  {
    // From its first task on, a team has the means to defer work.
#pragma omp task
    FILL(values, COUNT, 0);
#pragma omp taskwait
    check_nowait_launches();
  }
}

CASE(a_nowait_launch_ends_with_its_task) {
  register_old_image();
  FILL(values, COUNT, i);
#pragma omp parallel num_threads(2)
#pragma omp single
  for (int round = 0; round < 3; round++) {
#pragma omp task depend(inout : values)
    CHECK_EQ(__tgt_target_teams_nowait_mapper(NULL, 1, &key, DOUBLING, NO_MAPPERS, 0, 0, NO_DEPENDENCES), 0);
  }
  CHECK_EACH(values, COUNT, 8 * i);
}

CASE(kernel_arguments_of_version_2) {
  register_old_image();
  KernelArguments arguments = {2, DOUBLING, .teams = {-1}};
  CHECK_DOUBLES(__tgt_target_kernel(NULL, -1, -1, 0, &key, &arguments));
  CHECK_DOUBLES(__tgt_target_kernel_nowait(NULL, -1, -1, 0, &key, &arguments, NO_DEPENDENCES));
}

CASE(kernel_arguments_of_version_1_are_not_read_past_their_end) {
  register_old_image();
  size_t page = getpagesize(), size = offsetof(KernelArguments, flags);
  char *pages = mmap(NULL, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  CHECK_EQ(mprotect(pages + page, page, PROT_NONE), 0);
  void *arguments = memcpy(pages + page - size, &(KernelArguments){1, DOUBLING}, size);
  CHECK_DOUBLES(__tgt_target_kernel(NULL, -1, -1, 0, &key, arguments));
}

CASE(data_constructs) {
  register_old_image();
  FILL(values, COUNT, i);
  __tgt_target_data_begin(1, VALUES(TO));
  CHECK(omp_target_is_present(values, 1) && !omp_target_is_present(values, 0));
  CHECK_EQ(__tgt_target(1, &key, DOUBLING), 0);
  CHECK_EACH(values, COUNT, i);
  __tgt_target_data_update(1, VALUES(FROM));
  CHECK_EACH(values, COUNT, 2 * i);
  CHECK_EQ(__tgt_target(1, &key, DOUBLING), 0);
  __tgt_target_data_end(1, VALUES(FROM));
  CHECK_EACH(values, COUNT, 4 * i);
  CHECK(!omp_target_is_present(values, 1));
}

CASE(nowait_data_constructs) {
  register_old_image();
  __tgt_target_data_begin_nowait(-1, VALUES(0), NO_DEPENDENCES);
#pragma omp taskwait
  values[3] = 5;
  __tgt_target_data_update_nowait(-1, VALUES(TO), NO_DEPENDENCES);
#pragma omp taskwait
  CHECK_EQ(device_int(&values[3]), 5);
  set_device_int(&values[3], 6);
  __tgt_target_data_end_nowait(-1, VALUES(FROM), NO_DEPENDENCES);
#pragma omp taskwait
  CHECK(values[3] == 6 && !is_present(values));
}

//! needs.pageable-memory = true
CASE(requirements_come_by_a_call) {
  enum { UNIFIED_SHARED_MEMORY = 8 };
  __tgt_register_requires(UNIFIED_SHARED_MEMORY);
  register_old_image();
  __tgt_target_data_begin(-1, VALUES(TO));
  CHECK_EQ(device_address(values), values);
}

//! needs.devices = 4
CASE(a_balanced_init_and_deinit_leave_the_runtime_working) {
  register_old_image();
  __tgt_rtl_init();
  __tgt_init_all_rtls();
  __tgt_rtl_deinit();
  CHECK_DOUBLES(__tgt_target(3, &key, DOUBLING));
}
