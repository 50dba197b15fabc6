// The work of `mappings_random` with no offload: libc's red-black tree, `malloc` and `memcpy`.
// It takes n log n steps, so any further growth in its time is the machine's.
#include "cases.h"
#include <search.h>

typedef struct {
  size_t *host, *copy;
} mapping_t;

static int by_address(const void *left, const void *right) {
  const mapping_t *first = left, *second = right;
  return (first->host > second->host) - (first->host < second->host);
}

CASE(mappings_random) {
  enum { BYTES = 2 * sizeof(size_t) };
  size_t(*cells)[4] = calloc(size, sizeof *cells), *order = in_order(RANDOM, size);
  void *tree = NULL;
  for (size_t turn = 0; turn < size; turn++) {
    mapping_t *mapping = malloc(sizeof *mapping);
    *mapping = (mapping_t){cells[order[turn]], malloc(BYTES)};
    mapping->host[0] = order[turn];
    memcpy(mapping->copy, mapping->host, BYTES);
    CHECK(tsearch(mapping, &tree, by_address));
  }
  order = in_order(RANDOM, size);
  for (size_t turn = 0; turn < size; turn++) {
    size_t *cell = cells[order[turn]];
    cell[0] = -1;
    mapping_t *mapping = *(mapping_t **)tfind(&(mapping_t){cell}, &tree, by_address);
    memcpy(cell, mapping->copy, BYTES);
    tdelete(mapping, &tree, by_address);
    free(mapping->copy);
    free(mapping);
    CHECK(cell[0] == order[turn]);
  }
  CHECK(!tree);
}
