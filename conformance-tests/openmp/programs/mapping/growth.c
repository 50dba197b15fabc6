// Large numbers of mappings, a large array, and the limit on the nesting of mappers.
//! cpu-only = "it would take a GPU many minutes"
#include "check.h"

#include <omp.h>
#include <pthread.h>
#include <sys/mman.h>

//! skip-on.remote = "each mapping is a round trip"
CASE(a_hundred_thousand_mappings_come_and_go_in_scattered_orders) {
  // The steps are prime, so each order has every cell once.
  enum { COUNT = 100000, STEP_IN = 7919, STEP_OUT = 104729 };
  long(*cells)[2] = calloc(COUNT, sizeof *cells);
  for (long turn = 0; turn < COUNT; turn++) {
    long index = turn * STEP_IN % COUNT, *cell = cells[index];
    *cell = index;
#pragma omp target enter data map(to : cell[:1])
  }
  for (long turn = 0; turn < COUNT; turn++) {
    long index = turn * STEP_OUT % COUNT, *cell = cells[index];
    *cell = -1;
#pragma omp target exit data map(from : cell[:1])
    CHECK(*cell == index && !omp_target_is_present(cell, 0));
  }
}

// Only a few pages are touched.
CASE(an_array_of_5_gib_is_reached_at_both_ends) {
  const size_t size = 5ul << 30, beyond = (4ul << 30) + 1;
  char *bytes = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  CHECK(bytes != MAP_FAILED);
  bytes[1] = 1, bytes[beyond] = 2;
#pragma omp target data map(alloc : bytes[:size])
  {
#pragma omp target update to(bytes[beyond])
#pragma omp target update to(bytes[1])
#pragma omp target map(present, alloc : bytes[beyond])
    bytes[size - 1] = 10 * bytes[beyond] + bytes[1];
#pragma omp target update from(bytes[size - 1])
  }
  CHECK_EQ(bytes[size - 1], 21);
}

// No compiler makes a mapper that calls itself, so this one is written out.
typedef struct Node {
  struct Node *next;
  long value;
} Node;

enum { TO = 0x1, FROM = 0x2, POINTER_AND_OBJECT = 0x10 };

typedef void Directive(void *source, int64_t device, int32_t count, void **bases, void **begins, int64_t *sizes,
                       int64_t *types, void **names, void **mappers);
Directive enter_data __asm__("__tgt_target_data_begin_mapper"), exit_data __asm__("__tgt_target_data_end_mapper");
void push(void *handle, void *base, void *begin, int64_t size, int64_t type, void *name)
    __asm__("__tgt_push_mapper_component");

static void map_node(void *handle, void *base, void *begin, int64_t size, int64_t type, void *name) {
  Node *node = begin;
  push(handle, node, node, size, type, name);
  if (node->next) {
    map_node(handle, node->next, node->next, size, type, name);
    push(handle, &node->next, node->next, size, type | POINTER_AND_OBJECT, name);
  }
}

static void map_list(Directive *directive, Node *head, int64_t type) {
  void *base = head, *name = ";list;growth.c;1;1;;", *mapper = map_node;
  directive(NULL, 0, 1, &base, &base, &(int64_t){sizeof *head}, &type, &name, &mapper);
}

static Node *new_list(int length) {
  Node *nodes = calloc(length, sizeof *nodes);
  FILL(nodes, length, ((Node){i + 1 < length ? &nodes[i + 1] : NULL, i}));
  return nodes;
}

//! skip-on.remote = "each node is a round trip"
CASE(mappers_nest_twenty_thousand_deep) {
  enum { LENGTH = 20000 };
  Node *head = new_list(LENGTH);
  map_list(enter_data, head, TO);
#pragma omp target map(present, alloc : head[:1])
  for (Node *node = head; node; node = node->next)
    node->value *= 2;
  map_list(exit_data, head, FROM);
  for (int index = 0; index < LENGTH; index++)
    CHECK_EQ(head[index].value, 2 * index);
}

static void *map_a_ring(void *unused) {
  Node *head = new_list(3);
  head[2].next = head;
  map_list(enter_data, head, TO);
  return NULL;
}

//! status = 1
//! error = ["list", "mappers nest", "cycle"]
CASE(a_mapper_that_meets_a_cycle_is_refused) { map_a_ring(NULL); }

//! status = 1
//! error = ["list", "mappers nest", "256 KiB"]
CASE(a_mapper_is_refused_before_it_overflows_a_small_stack) {
  pthread_t thread;
  pthread_attr_t attributes;
  pthread_attr_init(&attributes);
  pthread_attr_setstacksize(&attributes, 256 << 10);
  CHECK(!pthread_create(&thread, &attributes, map_a_ring, NULL));
  pthread_join(thread, NULL);
}
