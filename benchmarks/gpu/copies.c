#include "copies.h"

#include "memory.h"

enum { PAGE_BYTES = 4096 };

typedef struct {
  const char *name;
  bool to_device, is_pinned, is_small;
} copy;

static const copy copies[] = {
    {"small_copy_to_device", .to_device = true, .is_small = true},
    {"small_copy_from_device", .is_small = true},
    {"pageable_to_device", .to_device = true},
    {"pageable_from_device"},
    {"pinned_to_device", .to_device = true, .is_pinned = true},
    {"pinned_from_device", .is_pinned = true},
};

static unsigned char *pageable, *pinned, *device;

// Of the selected copy.
static unsigned char *host;
static size_t bytes;

static unsigned char pattern(size_t index) { return (index ^ index >> 8 ^ index >> 16) + 1; }

static void write_pattern(void) {
  for (size_t i = 0; i < bytes; i++) host[i] = pattern(i);
}

static void expect_pattern(void) {
  unsigned char differences = 0;
  for (size_t i = 0; i < bytes; i++) differences |= host[i] ^ pattern(i);
  expect(differences == 0, "a copy did not deliver the data");
}

static void to_device(long count) {
  while (count--) copy_to_device(device, host, bytes);
}

static void from_device(long count) {
  while (count--) copy_from_device(host, device, bytes);
}

static void put_pattern_on_host_only(void) {
  memset(host, 0, bytes);
  to_device(1);
  write_pattern();
}

static void put_pattern_on_device_only(void) {
  write_pattern();
  to_device(1);
  memset(host, 0, bytes);
}

static void expect_pattern_on_device(void) {
  memset(host, 0, bytes);
  from_device(1);
  expect_pattern();
}

const operation *select_copy(const char *name) {
  static operation selected;
  for (const copy *copy = copies; copy < copies + LENGTH(copies); copy++) {
    if (strcmp(copy->name, name) != 0) continue;
    if (!device) {
      device = device_allocate(sizes.copy_bytes);
      pinned = pinned_allocate(sizes.copy_bytes);
      pageable = aligned_alloc(PAGE_BYTES, sizes.copy_bytes);
      if (!pageable) err(1, "cannot allocate %zu bytes", sizes.copy_bytes);
    }
    host = copy->is_pinned ? pinned : pageable;
    bytes = copy->is_small ? SMALL_COPY_BYTES : sizes.copy_bytes;
    selected = copy->to_device ? (operation){copy->name, to_device, put_pattern_on_host_only, expect_pattern_on_device}
                               : (operation){copy->name, from_device, put_pattern_on_device_only, expect_pattern};
    return &selected;
  }
  return NULL;
}

void free_copy_buffers(void) {
  if (!device) return;
  device_free(device);
  pinned_free(pinned);
  free(pageable);
}
