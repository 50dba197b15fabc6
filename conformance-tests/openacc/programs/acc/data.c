// Data clauses, and the routines that do the same.
#include "check.h"

static void clauses_copy_one_way(void) {
  int in[2] = {1, 2}, out[2] = {3, 4}, both[2] = {5, 6}, scratch[2] = {7, 8};
#pragma acc parallel copyin(in) copyout(out) copy(both) create(scratch)
  {
    out[0] = in[0] + both[0];
    both[1] = scratch[0];
    in[1] = scratch[1] = 0;
  }
  CHECK(out[0] == 6 && out[1] == UNSET && both[0] == 5 && both[1] == UNSET && in[1] == 2 && scratch[1] == 8);
  CHECK(!acc_is_present(in, sizeof in));
}

static void sections_and_reductions(void) {
  int *a = (int *)calloc(100, sizeof *a), sum = 0, step = 3;
#pragma acc data copy(a[10:80])
  {
    CHECK(acc_is_present(a + 10, 320) && !acc_is_present(a + 9, 8) && !acc_is_present(a + 89, 8));
#pragma acc parallel loop reduction(+ : sum) present(a[20:10]) firstprivate(step)
    for (int i = 20; i < 30; i++) sum += a[i] = step;
#pragma acc kernels present(a[10:1])
    a[10] = 1;
    CHECK(a[20] == 0);
  }
  CHECK(sum == 30 && a[10] == 1 && a[29] == 3 && a[30] == 0);
  free(a);
}

static void the_two_counts_are_apart(void) {
  int a[1] = {1};
#pragma acc data copy(a)
  {
    acc_copyin(a, sizeof a);
    acc_copyin(a, sizeof a);
#pragma acc serial present(a)
    a[0] = 2;
#pragma acc exit data copyout(a) finalize
    CHECK(a[0] == 1 && acc_is_present(a, sizeof a));
    acc_delete(a, sizeof a);
#pragma acc enter data create(a)
  }
  CHECK(a[0] == 1 && on_device(a) == 2);
  acc_copyout(a, sizeof a);
  CHECK(a[0] == 2 && !acc_is_present(a, sizeof a));
  acc_copyout(a, sizeof a);
}

static void each_item_counts(void) {
  int a[2] = {0}, *first = a, *second = a + 1;
  acc_create(a, sizeof a);
#pragma acc enter data create(first[0:1], second[0:1])
  acc_delete(a, sizeof a);
  acc_delete(a, sizeof a);
  CHECK(acc_is_present(a, sizeof a));
  acc_delete(a, sizeof a);
  CHECK(!acc_is_present(a, sizeof a));
}

static void updates(void) {
  int a[3] = {1, 2, 3}, absent[1] = {4};
  acc_create(a, sizeof a);
#pragma acc update device(a[1:1])
  CHECK(on_device(a) == UNSET && on_device(a + 1) == 2);
#pragma acc update self(a[2:1], absent) if_present
  CHECK(a[0] == 1 && a[2] == UNSET && absent[0] == 4);
  acc_update_device(a, 4);
  a[0] = 0;
  acc_update_self(a, 4);
  CHECK(a[0] == 1);
  acc_delete_finalize(a, sizeof a);
}

static void no_create_and_false_conditions(void) {
  int a[1] = {0}, never = 0;
#pragma acc parallel no_create(a)
  a[0] = 1;
  CHECK(a[0] == 1);
#pragma acc data copyin(a)
  {
#pragma acc parallel no_create(a)
    a[0] = 2;
#pragma acc parallel present(a) if (never)
    a[0] += 10;
    CHECK(a[0] == 11 && on_device(a) == 2);
  }
#pragma acc data copyin(a) if (never)
  CHECK(!acc_is_present(a, sizeof a));
}

struct vector {
  char unmapped[100];
  int length, *values;
};

static int *device_pointer(int **host) {
  int *value;
  acc_memcpy_from_device(&value, acc_deviceptr(host), sizeof value);
  return value;
}

static void members(void) {
  int values[4] = {1, 2, 3, 4};
  struct vector v = {"", 2, values};
#pragma acc parallel copy(v.length, v.values[1:2])
  v.values[v.length++] = 9;
  CHECK(v.length == 3 && v.values == values && values[2] == 9);

#pragma acc enter data copyin(v.length, v.values[1:2])
  CHECK(!acc_is_present(&v, 1) && device_pointer(&v.values) + 1 == acc_deviceptr(values + 1));
#pragma acc exit data copyout(v.length)
#pragma acc exit data copyout(v.values[1:2])
  CHECK(!acc_is_present(&v.length, 1) && !acc_is_present(values + 1, 1));
}

static void attachments_are_counted(void) {
  int values[2] = {1, 2};
  struct vector v = {"", 2, values};
  acc_copyin(&v, sizeof v);
  acc_attach((void **)&v.values);
  CHECK(device_pointer(&v.values) == values);
  int *copy = (int *)acc_copyin(values, sizeof values);
  acc_attach((void **)&v.values);
#pragma acc enter data attach(v.values)
#pragma acc exit data detach(v.values)
  acc_update_device(&v, sizeof v);
  acc_update_self(&v, sizeof v);
  CHECK(device_pointer(&v.values) == copy && v.values == values);
  acc_detach((void **)&v.values);
  CHECK(device_pointer(&v.values) == values);
#pragma acc data attach(v.values)
  {
    acc_attach((void **)&v.values);
    acc_detach_finalize((void **)&v.values);
    CHECK(device_pointer(&v.values) == values);
  }
  acc_delete(values, sizeof values);
  acc_delete(&v, sizeof v);
}

static void device_addresses(void) {
  int a[2] = {1, 2}, b[1], *seen = NULL, *unseen = NULL;
  int *device = (int *)acc_malloc(4 * sizeof *device);
  acc_map_data(a, device + 2, sizeof a);
  CHECK(acc_deviceptr(a + 1) == device + 3 && acc_hostptr(device + 3) == a + 1 && !acc_hostptr(device));
#pragma acc host_data use_device(a, b) if_present
  seen = a, unseen = b;
  CHECK(seen == device + 2 && unseen == b);

  acc_memcpy_to_device(device, a, sizeof a);
#pragma acc parallel deviceptr(device)
  device[1] += 10;
  acc_memcpy_device(device + 2, device, sizeof a);
#pragma acc update self(a)
  CHECK(a[0] == 1 && a[1] == 12);
  acc_unmap_data(a);
  CHECK(!acc_deviceptr(a) && !acc_malloc(0) && !acc_malloc((size_t)1 << 62));
  acc_free(device);
}

static int with_declared(int value) {
  int in[1] = {value}, out[1];
#pragma acc declare copyin(in)
  {
    int result[1];
#pragma acc declare create(result)
#pragma acc parallel present(in, result) copyout(out)
    out[0] = result[0] = in[0];
  }
  return out[0];
}

static void declare_in_a_function(void) {
  CHECK(with_declared(1) == 1 && with_declared(2) == 2);
  // GCC never ends the `copyin`.
  acc_shutdown(acc_device_not_host);
}

static void devices_are_apart(void) {
  int a[1] = {1}, where[2];
  CHECK(acc_get_device_type() == acc_device_not_host && acc_get_num_devices(acc_device_not_host) == 4);
  CHECK(acc_get_num_devices(acc_device_nvidia) == 0 && acc_get_num_devices(acc_device_host) == 1);
  acc_copyin(a, sizeof a);
  acc_set_device_num(2, acc_device_not_host);
  CHECK(acc_get_device_num(acc_device_not_host) == 2 && !acc_is_present(a, sizeof a));
  acc_create(a, sizeof a);
  acc_memcpy_d2d(a, a, sizeof a, 2, 0);
  CHECK(on_device(a) == 1);
  acc_shutdown_device(2, acc_device_not_host);
  CHECK(!acc_is_present(a, sizeof a));

  for (int is_host = 0; is_host < 2; is_host++) {
    acc_set_device_type(is_host ? acc_device_host : acc_device_default);
#pragma acc parallel copyout(where)
    where[0] = acc_on_device(acc_device_host), where[1] = acc_on_device(acc_device_not_host);
    CHECK(where[0] == is_host && where[1] == !is_host);
  }
  CHECK(acc_deviceptr(a) == a);
  acc_set_device_num(-1, acc_device_not_host);
  CHECK(acc_deviceptr(a) != a && on_device(a) == 1);
  acc_delete(a, sizeof a);
}

static void properties(void) {
  size_t before = acc_get_property(0, acc_device_not_host, acc_property_free_memory);
  void *block = acc_malloc(4096);
  CHECK(acc_get_property(0, acc_device_current, acc_property_free_memory) == before - 4096);
  acc_free(block);
  CHECK(acc_get_property(0, acc_device_not_host, acc_property_memory) >= before);
  CHECK(*acc_get_property_string(0, acc_device_not_host, acc_property_name));
  CHECK(!acc_get_property_string(9, acc_device_not_host, acc_property_name));
}

int main(int argc, char **argv) {
  START(argc, argv);
  RUN(clauses_copy_one_way), RUN(sections_and_reductions), RUN(the_two_counts_are_apart), RUN(each_item_counts);
  RUN(updates), RUN(no_create_and_false_conditions), RUN(members), RUN(attachments_are_counted);
  RUN(device_addresses), RUN(declare_in_a_function), RUN(devices_are_apart), RUN(properties);
  return FINISH();
}
