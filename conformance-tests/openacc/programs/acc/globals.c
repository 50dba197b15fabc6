// Declared variables, which device code names by their symbols.
#include "check.h"

int scale[2] = {2, 3}, linked[4] = {1, 2, 3, 4};
#pragma acc declare copyin(scale) link(linked)

#pragma acc routine seq
static int scaled(int value) { return scale[0] * value; }

static void each_device_has_its_own(void) {
  CHECK(acc_is_present(scale, sizeof scale) && acc_deviceptr(scale) != scale);
  scale[1] = 5;
  for (int device = 1; device >= 0; device--) {
    int seen;
    acc_set_device_num(device, acc_device_not_host);
#pragma acc update device(scale[1:1]) if (device)
#pragma acc parallel copyout(seen)
    seen = scale[1]++;
    CHECK(seen == (device ? 5 : 3) && scale[1] == 5 && on_device(scale + 1) == seen + 1);
  }
}

static void routines_see_the_devices_copies(void) {
  int seen;
  CHECK(!acc_is_present(linked, sizeof linked));
  scale[0] = 100;
  linked[2] = 30;
#pragma acc parallel copy(linked) copyout(seen) async
  seen = scaled(linked[2]), linked[3] = 31;
#pragma acc wait
  CHECK(seen == 60 && linked[3] == 31);
}

int main(int argc, char **argv) {
  START(argc, argv);
  RUN(each_device_has_its_own), RUN(routines_see_the_devices_copies);
  return FINISH();
}
