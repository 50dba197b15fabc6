#pragma once
#include "../remote/timing.h"

static inline char *read_file(const char *path, size_t *size) {
  FILE *file = fopen(path, "rb");
  expect(file && fseek(file, 0, SEEK_END) == 0, "opening the kernels");
  char *bytes = malloc(*size = ftell(file));
  rewind(file);
  expect(bytes && fread(bytes, 1, *size, file) == *size, "reading the kernels");
  fclose(file);
  return bytes;
}
