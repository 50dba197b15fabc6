// Built by clang, for sharing.c.
#include <omp.h>

void library_enter(int *a, int device) {
#pragma omp target enter data map(to : a[0 : 4]) device(device)
}

void library_double(int *a, int device) {
#pragma omp target map(present, tofrom : a[0 : 4]) device(device)
  for (int i = 0; i < 4; i++) a[i] *= 2;
}

void library_exit(int *a, int device) {
#pragma omp target exit data map(from : a[0 : 4]) device(device)
}

void *library_address(int *a, int device) { return omp_get_mapped_ptr(a, device); }
