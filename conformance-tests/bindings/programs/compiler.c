// What a compiler makes of a few constructs, written out against <offload/omptarget.h>: compiler IMAGE
#include <offload/omptarget.h>

#include <assert.h>
#include <stddef.h>
#include <stdio.h>

// As clang lays them out.
static_assert(sizeof(__tgt_offload_entry) == 56 && offsetof(__tgt_offload_entry, address) == 16, "");
static_assert(sizeof(__tgt_device_image) == 32 && sizeof(__tgt_bin_desc) == 32 && sizeof(ident_t) == 24, "");
static_assert(sizeof(__tgt_kernel_arguments) == 104 && offsetof(__tgt_kernel_arguments, flags) == 64, "");
static_assert(OMP_TGT_MAPTYPE_LITERAL == 0x100 && OMP_TGT_MAPTYPE_MEMBER_OF >> 48 == 0xffff, "");

typedef void data_construct(__tgt_location, int64_t, uint32_t, uintptr_t *, const uintptr_t *, const int64_t *,
                            const uint64_t *, const uintptr_t *, const uintptr_t *);

static const ident_t here = {.text = ";program.src;main;12;1;;"};
static const char key;
static int values[4] = {1, 2, 3, 4};

static void move(data_construct *construct, uint64_t type) {
  uintptr_t address = (uintptr_t)values, name = (uintptr_t) ";values;program.src;3;1;;";
  int64_t size = sizeof values;
  construct(&here, -1, 1, &address, &address, &size, &type, &name, NULL);
}

// #pragma omp target map(values) firstprivate(factor)
static void scale(uintptr_t factor) {
  uintptr_t bases[] = {(uintptr_t)values, factor};
  int64_t sizes[] = {sizeof values, sizeof factor};
  uint64_t types[] = {OMP_TGT_MAPTYPE_TARGET_PARAM | OMP_TGT_MAPTYPE_TO | OMP_TGT_MAPTYPE_FROM,
                      OMP_TGT_MAPTYPE_TARGET_PARAM | OMP_TGT_MAPTYPE_LITERAL};
  __tgt_kernel_arguments arguments = {
      .version = 2, .count = 2, .bases = bases, .begins = bases, .sizes = sizes, .types = types, .teams = {-1}};
  int status = __tgt_target_kernel(&here, -1, -1, 0, (uintptr_t)&key, &arguments);
  assert(status == 0);
}

static void scale_while_present(data_construct *begin, data_construct *update, data_construct *end) {
  int before = values[3];
  move(begin, OMP_TGT_MAPTYPE_TO);
  scale(2);
  assert(values[3] == before);
  move(update, OMP_TGT_MAPTYPE_FROM);
  assert(values[3] == 2 * before);
  scale(5);
  move(end, OMP_TGT_MAPTYPE_FROM);
}

int main(int argc, char **argv) {
  static uint8_t code[1 << 20];
  FILE *file = argc == 2 ? fopen(argv[1], "rb") : NULL;
  assert(file);
  const __tgt_device_image image = {.bytes = {code, code + fread(code, 1, sizeof code, file)}};
  const __tgt_offload_entry entry = {.version = 1, .language = 1, .address = (uintptr_t)&key, .name = "scale"};
  const __tgt_bin_desc library = {1, &image, {(const uint8_t *)&entry, (const uint8_t *)(&entry + 1)}};
  __tgt_register_lib(&library);

  scale(3);
  scale_while_present(__tgt_target_data_begin_mapper, __tgt_target_data_update_mapper, __tgt_target_data_end_mapper);
  scale_while_present(__tgt_target_data_begin_nowait_mapper, __tgt_target_data_update_nowait_mapper,
                      __tgt_target_data_end_nowait_mapper);
  printf("%d %d %d %d\n", values[0], values[1], values[2], values[3]);
  fflush(stdout);

  // This ends the program.
  move(__tgt_target_data_update_mapper, OMP_TGT_MAPTYPE_FROM | OMP_TGT_MAPTYPE_PRESENT);
}
