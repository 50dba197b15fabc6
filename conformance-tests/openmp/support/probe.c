// Tells the harness what the machine has, as TOML.
#include <omp.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

// Never called: only devices that the program has an image for are counted.
void region(int *value) {
#pragma omp target map(value[0 : 1])
  ++*value;
}

static bool maps_in_place(void) {
  int value = 0, *pointer = &value;
  bool is_in_place;
#pragma omp target data map(alloc : value) use_device_ptr(pointer)
  is_in_place = pointer == &value;
  return is_in_place;
}

int main(void) {
  int devices = omp_get_num_devices();
  printf("devices = %d\n", devices);
  printf("pageable-memory = %s\n", devices && omp_target_is_accessible(malloc(8), 8, 0) ? "true" : "false");
  printf("zero-copy = %s\n", devices && maps_in_place() ? "true" : "false");
  return 0;
}
