// A tool that keeps a list of events, which reads the same whether they came in the EMI or the plain form.
#pragma once

#include "tool.h"

typedef enum { BEGIN, END, DATA, SUBMIT, MAP } What;

typedef struct {
  What what;
  // An `ompt_target_t`, an `ompt_target_data_op_t`, the number of teams, or the flags of a mapped item.
  unsigned kind;
  const void *from, *to, *code;
  int device, from_device, to_device;
  size_t bytes;
  ompt_id_t target, operation;
} Event;

enum { MOST_EVENTS = 8192 };
static Event events[MOST_EVENTS];
static _Atomic int event_count;
// Called inside each callback that reports a data operation.
static void (*during_data)(void);

static void record(Event event) {
  int index = event_count++;
  CHECK(index < MOST_EVENTS);
  events[index] = event;
}

static void on_target(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device, ompt_data_t *task,
                      ompt_id_t target, const void *code) {
  CHECK(is_initialized(device) && loaded_modules(device) > 0);
  record((Event){endpoint == ompt_scope_begin ? BEGIN : END, kind, .code = code, device, .target = target});
}

static void on_data(ompt_id_t target, ompt_id_t operation, ompt_target_data_op_t kind, void *from,
                    int from_device, void *to, int to_device, size_t bytes, const void *code) {
  record((Event){DATA, kind, from, to, code, 0, from_device, to_device, bytes, target, operation});
  if (during_data)
    during_data();
}

static void on_submit(ompt_id_t target, ompt_id_t operation, unsigned teams) {
  record((Event){SUBMIT, teams, .target = target, operation});
}

static void on_map(ompt_id_t target, unsigned count, void **host, void **device, size_t *bytes,
                   unsigned *flags, const void *code) {
  for (unsigned i = 0; i < count; i++)
    record((Event){MAP, flags[i], host[i], device[i], code, .bytes = bytes[i], target});
}

static void on_target_emi(ompt_target_t kind, ompt_scope_endpoint_t endpoint, int device, ompt_data_t *task,
                          ompt_data_t *target_task, ompt_data_t *target, const void *code) {
  static _Atomic ompt_id_t targets;
  if (endpoint == ompt_scope_begin)
    target->value = ++targets;
  on_target(kind, endpoint, device, task, target->value, code);
}

// Checks that each end follows the begin with the same id.
static bool operation_ends(ompt_scope_endpoint_t endpoint, ompt_id_t operation) {
  static _Thread_local ompt_id_t open;
  bool ends = endpoint == ompt_scope_end;
  CHECK(operation != ompt_id_none);
  CHECK_EQ(open, ends ? operation : ompt_id_none);
  open = ends ? ompt_id_none : operation;
  return ends;
}

static void on_data_emi(ompt_scope_endpoint_t endpoint, ompt_data_t *target_task, ompt_data_t *target,
                        ompt_id_t *operation, ompt_target_data_op_t kind, void *from, int from_device,
                        void *to, int to_device, size_t bytes, const void *code) {
  if (operation_ends(endpoint, *operation))
    on_data(target ? target->value : 0, *operation, kind, from, from_device, to, to_device, bytes, code);
  else if (during_data)
    during_data();
}

static void on_submit_emi(ompt_scope_endpoint_t endpoint, ompt_data_t *target, ompt_id_t *operation,
                          unsigned teams) {
  if (operation_ends(endpoint, *operation))
    on_submit(target->value, *operation, teams);
}

static void on_map_emi(ompt_data_t *target, unsigned count, void **host, void **device, size_t *bytes,
                       unsigned *flags, const void *code) {
  on_map(target->value, count, host, device, bytes, flags, code);
}

static void subscribe(void) {
  if (getenv("PLAIN_CALLBACKS")) {
    ON(target, on_target);
    ON(target_data_op, on_data);
    ON(target_submit, on_submit);
    ON(target_map, on_map);
  } else {
    ON(target_emi, on_target_emi);
    ON(target_data_op_emi, on_data_emi);
    ON(target_submit_emi, on_submit_emi);
    ON(target_map_emi, on_map_emi);
  }
}

static inline int count_events(What what, unsigned kind) {
  int count = 0;
  for (int i = 0; i < event_count; i++)
    count += events[i].what == what && events[i].kind == kind;
  return count;
}

#define ONLY(what, kind) only_event(what, kind, __LINE__)

static inline Event *only_event(What what, unsigned kind, int line) {
  if (count_events(what, kind) != 1)
    FAIL("line %d expects one such event, but there are %d", line, count_events(what, kind));
  Event *event = events;
  while (event->what != what || event->kind != kind)
    event++;
  return event;
}
