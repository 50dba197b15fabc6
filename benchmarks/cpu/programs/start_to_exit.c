// The least that a program can offload. Its floor starts libomp and nothing else.
#include "../check.h"

int main(void) {
  EXPECT(omp_get_default_device() == 0);
  expect_a_device();
}
