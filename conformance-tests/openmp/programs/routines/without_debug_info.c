// Without `-g`, clang passes no names by which to tell one construct from another.
//! flags = ["-g0"]
//! needs.devices = 2
#include "device.h"

CASE(a_data_region_ends_on_the_device_where_it_began) {
  int value = 0;
#pragma omp target data map(value)
  {
    set_device_int(&value, 7);
    omp_set_default_device(1);
  }
  CHECK_EQ(value, 7);
  CHECK(!omp_target_is_present(&value, 0));
}

CASE(exit_data_follows_the_default_device) {
  int value = 0;
#pragma omp target enter data map(to : value) device(1)
#pragma omp target enter data map(to : value)
  omp_set_default_device(1);
#pragma omp target exit data map(from : value)
  CHECK(omp_target_is_present(&value, 0) && !omp_target_is_present(&value, 1));
}
