// One of each kind of event, and the device that the environment chose.
#include <acc_prof.h>
#include <stdio.h>

int main(int argc, char **argv) {
  int a[3] = {0};
  printf("type %d, number %d: ", acc_get_device_type(), acc_get_device_num(acc_get_device_type()));
#pragma acc parallel copy(a) num_gangs(argc + 4) async(2)
  a[0] = 1;
#pragma acc wait(2)
  acc_prof_unregister(acc_ev_none, NULL, acc_toggle_per_thread);
  acc_create(a, sizeof a);
  acc_prof_register(acc_ev_none, NULL, acc_toggle_per_thread);
#pragma acc update device(a[0:1])
  acc_shutdown(acc_device_default);
}
