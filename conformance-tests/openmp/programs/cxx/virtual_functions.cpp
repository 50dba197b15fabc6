// Virtual calls inside regions.
//! flags = ["-Wno-openmp-mapping"]
#include "device.h"

#pragma omp begin declare target
int scale = 10;

struct Shape {
  virtual int corners() const { return 0; }
  virtual int scaled_area() const { return 0; }
};

struct Square : Shape {
  int corners() const override { return 4; }
  int scaled_area() const override { return side * side * scale; }
  int side = 3;
};
#pragma omp end declare target

CASE(on_an_object_built_on_the_device) {
  int area;
  scale = -1;
#pragma omp target map(from : area)
  {
    Square square;
    Shape *volatile shape = &square;
    area = shape->scaled_area();
  }
  CHECK_EQ(area, 90);
}

//! cpu-only = "clang 19 calls through the host's table"
//! skip-on.remote = "clang 19 and 22 call through the host's table"
CASE(on_a_mapped_object) {
  Square square;
  Shape *shape = &square;
  int corners;
#pragma omp target map(square) map(from : corners)
  corners = shape->corners();
  CHECK_EQ(corners, 4);
  CHECK_EQ(shape->corners(), 4);
}

//! skip.clang-19 = "it calls through the host's table"
//! skip.clang-22 = "it calls through the host's table"
CASE(a_mapped_object_runs_its_devices_version) {
  Square square;
  Shape *shape = &square;
  for (int device = 0; device <= SECOND; device++) {
    int area;
    scale = device + 1;
#pragma omp target update to(scale) device(device)
    scale = -1;
#pragma omp target map(to : square) map(from : area) device(device)
    area = shape->scaled_area();
    CHECK_EQ(area, 9 * (device + 1));
  }
}
