// Naming, choosing and pausing devices, and interop objects.
#include "device.h"

static int device_of_a_region(void) {
  int device;
#pragma omp target map(from : device)
  device = omp_get_device_num();
  return device;
}

CASE(the_host_comes_after_the_devices) {
  CHECK(omp_get_num_devices() > 0);
  CHECK_EQ(omp_get_initial_device(), omp_get_num_devices());
  CHECK_EQ(omp_get_device_num(), omp_get_initial_device());
}

//! needs.devices = 2
CASE(constructs_follow_the_default_device) {
  int value = 0;
  CHECK_EQ(device_of_a_region(), 0);
  omp_set_default_device(1);
  CHECK_EQ(device_of_a_region(), 1);
#pragma omp target data map(value)
  CHECK(omp_target_is_present(&value, 1) && !omp_target_is_present(&value, 0));
}

//! needs.devices = 2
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

//! needs.devices = 2
CASE(each_task_has_its_own_default_device) {
#pragma omp parallel num_threads(2)
  {
    omp_set_default_device(omp_get_thread_num());
#pragma omp barrier
    CHECK_EQ(device_of_a_region(), omp_get_thread_num());
  }
}

//! stdout = ["fell back to the host"]
CASE(the_default_device_may_be_the_host) {
  omp_set_default_device(HOST);
  CHECK_EQ(device_of_a_region(), HOST);
  omp_set_default_device(-1);
  CHECK_EQ(device_of_a_region(), HOST);
}

CASE(every_device_is_found_by_a_copy_of_its_uid) {
  for (int device = 0; device <= HOST; device++) {
    const char *uid = omp_get_uid_from_device(device);
    CHECK(uid && *uid);
    CHECK_EQ(omp_get_device_from_uid(strdup(uid)), device);
  }
}

CASE(an_unknown_uid_names_no_device) {
  CHECK_EQ(omp_get_device_from_uid("no such device"), omp_invalid_device);
  CHECK_EQ(omp_get_device_from_uid(NULL), omp_invalid_device);
}

CASE(a_soft_pause_keeps_mapped_data) {
  int value = 1;
#pragma omp target enter data map(to : value)
  value = 0;
  CHECK_EQ(omp_pause_resource(omp_pause_soft, DEVICE), 0);
#pragma omp target map(always, from : value)
  value++;
  CHECK_EQ(value, 2);
}

CASE(a_device_works_again_after_a_hard_pause) {
  for (int round = 0; round < 3; round++) {
    CHECK_EQ(device_of_a_region(), 0);
    CHECK_EQ(omp_pause_resource(omp_pause_hard, 0), 0);
  }
}

CASE(an_interop_object_names_its_device) {
  omp_interop_t object = omp_interop_none;
  int code;
#pragma omp interop init(target : object) device(SECOND)
  CHECK(object != omp_interop_none);
  CHECK_EQ(omp_get_interop_int(object, omp_ipr_device_num, &code), SECOND);
  CHECK_EQ(code, omp_irc_success);
#pragma omp interop destroy(object) device(SECOND)
  CHECK(object == omp_interop_none);
}

CASE(interop_queries_say_what_was_wrong) {
  omp_interop_t object = omp_interop_none;
  int code;
  CHECK_EQ(omp_get_interop_int(object, omp_ipr_device_num, &code), 0);
  CHECK_EQ(code, omp_irc_empty);

#pragma omp interop init(targetsync : object)
  CHECK_EQ(omp_get_interop_ptr(object, omp_ipr_device_num, &code), NULL);
  CHECK_EQ(code, omp_irc_type_int);
  CHECK_EQ(omp_get_interop_str(object, omp_ipr_first - 1, &code), NULL);
  CHECK_EQ(code, omp_irc_out_of_range);
  CHECK_EQ(omp_get_interop_int(object, omp_ipr_device_num, NULL), DEVICE);

  const char *name = omp_get_interop_name(object, omp_ipr_device_num);
  CHECK(name && strcmp(name, "device_num") == 0);
  CHECK(omp_get_interop_type_desc(object, omp_ipr_device_num));
#pragma omp interop destroy(object)
}

CASE(interop_constructs_wait_for_their_dependences) {
  omp_interop_t object = omp_interop_none;
  int step = 0;
#pragma omp target nowait map(step) depend(out : step)
  step++;
#pragma omp interop init(targetsync : object) depend(in : step)
  CHECK_EQ(step, 1);
#pragma omp target nowait map(step) depend(out : step)
  step++;
#pragma omp interop use(object) depend(in : step)
  CHECK_EQ(step, 2);
#pragma omp target nowait map(step) depend(out : step)
  step++;
#pragma omp interop destroy(object) depend(in : step)
  CHECK_EQ(step, 3);
}
