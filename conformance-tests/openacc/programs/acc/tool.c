// A profiling tool that prints a word for each event.
#include <acc_prof.h>
#include <stdio.h>

static const char *const NAMES[acc_ev_last] = {
    "", "init(", ")", "shutdown(", ")", "end\n", "create", "delete", "alloc", "free", "enter(", ")", "exit(", ")",
    "update(", ")", "compute(", ")", "launch(", ")", "upload(", ")", "download(", ")", "wait(", ")"};

static void print(acc_prof_info *profile, acc_event_info *event, acc_api_info *api) {
  acc_event_t type = profile->event_type;
  printf("%s", NAMES[type]);
  if (type == acc_ev_enqueue_upload_start || type == acc_ev_enqueue_download_start) printf("%zu", event->data_event.bytes);
  if (type == acc_ev_enqueue_launch_start) printf("gangs=%zu", event->launch_event.num_gangs);
  if (type == acc_ev_wait_start || type == acc_ev_compute_construct_start) {
    printf("queue=%ld", profile->async);
    event->other_event.tool_info = "kept";
  }
  if (type == acc_ev_wait_end) printf("%s", (char *)event->other_event.tool_info);
  printf(" ");
}

void acc_register_library(acc_prof_reg add, acc_prof_reg remove, acc_prof_lookup_func lookup) {
  for (int event = 1; event < acc_ev_last; event++) add(event, print, acc_reg);
  remove(acc_ev_alloc, print, acc_reg);
  remove(acc_ev_free, NULL, acc_toggle);
}
