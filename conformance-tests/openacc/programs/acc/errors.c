// Each case ends the program. The test finds its line by the comment.
#include "check.h"

int table[8];

static void absent(void) {
  int *values = malloc(40);
#pragma acc update device(values[0:10]) // absent
}

static void absent_in_a_region(void) {
#pragma acc parallel present(table) // absent_in_a_region
  table[0] = 1;
}

static void extends(void) {
  int local[8];
  acc_create(local, 16);
  acc_create(local, 32); // extends
}

static void negative_length(void) {
  int length = -2;
#pragma acc enter data copyin(table[0:length]) // negative_length
}

static void no_device_address(void) {
#pragma acc host_data use_device(table) // no_device_address
  table[0] = 1;
}

static void freed_twice(void) {
  void *block = acc_malloc(8);
  acc_free(block);
  acc_free(block); // freed_twice
}

static void host_address_for_device(void) {
  acc_memcpy_to_device(table, table, 4); // host_address_for_device
}

static void past_the_end(void) {
  acc_map_data(table, acc_malloc(16), 32); // past_the_end
}

static void unmapping_a_directives_data(void) {
  acc_create(table, 32);
  acc_unmap_data(table); // unmapping_a_directives_data
}

static void shutdown_in_a_construct(void) {
#pragma acc data create(table)
  acc_shutdown(acc_device_not_host); // shutdown_in_a_construct
}

static void no_such_device(void) {
  acc_set_device_num(4, acc_device_not_host); // no_such_device
}

static void no_such_queue(void) {
  acc_wait(-9); // no_such_queue
}

int main(int argc, char **argv) {
  START(argc, argv);
  RUN(absent), RUN(absent_in_a_region), RUN(extends), RUN(negative_length), RUN(no_device_address);
  RUN(freed_twice), RUN(host_address_for_device), RUN(past_the_end), RUN(unmapping_a_directives_data);
  RUN(shutdown_in_a_construct), RUN(no_such_device), RUN(no_such_queue);
  return FINISH();
}
