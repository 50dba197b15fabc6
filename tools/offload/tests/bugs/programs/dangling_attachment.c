//! error: a kernel reads freed device memory, which was `list.items[0:4]`
#include "bug.h"

int main(void) {
  int items[4] = {9}, head;
  struct {
    int *items;
  } list = {items};
#pragma omp target enter data map(to : list)
#pragma omp target enter data map(to : list.items[0 : 4])
#ifndef FIXED
#pragma omp target exit data map(delete : items)
#endif
#pragma omp target map(from : head)
  head = list.items[0]; // reported here
#pragma omp target exit data map(delete : items, list)
  return head != 9;
}
