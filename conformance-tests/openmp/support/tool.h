// Makes the program its own OMPT tool, which always checks that the events of a device's life come in order.
// The program defines `subscribe`, for any other callbacks.
#pragma once

#include "check.h"

#include <omp-tools.h>

enum { MOST_DEVICES = 4, MOST_MODULES = 8 };

static struct {
  _Atomic int initializations, finalizations, loads, unloads;
  struct {
    bool is_loaded;
    uint64_t id;
  } modules[MOST_MODULES];
} told[MOST_DEVICES];

static ompt_set_callback_t set_callback;
#define ON(event, function) set_callback(ompt_callback_##event, (ompt_callback_t)(function))

static void subscribe(void);
static void (*at_tool_end)(void);

static bool is_initialized(int device) {
  CHECK(device >= 0 && device < MOST_DEVICES);
  return told[device].initializations > told[device].finalizations;
}

static int loaded_modules(int device) { return told[device].loads - told[device].unloads; }

static int slot_of_module(int device, uint64_t id) {
  for (int slot = 0; slot < MOST_MODULES; slot++)
    if (told[device].modules[slot].is_loaded && told[device].modules[slot].id == id)
      return slot;
  return -1;
}

static void on_initialize(int device, const char *type, ompt_device_t *handle, ompt_function_lookup_t lookup,
                          const char *documentation) {
  CHECK(!is_initialized(device));
  CHECK(type && *type && handle);
  told[device].initializations++;
}

static void on_load(int device, const char *file, int64_t offset, void *in_file, size_t bytes, void *on_host,
                    void *on_device, uint64_t id) {
  CHECK(is_initialized(device));
  CHECK(bytes > 4 && memcmp(on_host, "\177ELF", 4) == 0);
  CHECK(slot_of_module(device, id) < 0 && loaded_modules(device) < MOST_MODULES);
  int slot = 0;
  while (told[device].modules[slot].is_loaded)
    slot++;
  told[device].modules[slot].id = id;
  told[device].modules[slot].is_loaded = true;
  told[device].loads++;
}

static void on_unload(int device, uint64_t id) {
  CHECK(is_initialized(device));
  int slot = slot_of_module(device, id);
  CHECK(slot >= 0);
  told[device].modules[slot].is_loaded = false;
  told[device].unloads++;
}

static void on_finalize(int device) {
  CHECK(is_initialized(device));
  CHECK_EQ(loaded_modules(device), 0);
  told[device].finalizations++;
}

static int begin_tool(ompt_function_lookup_t lookup, int initial_device, ompt_data_t *data) {
  set_callback = (ompt_set_callback_t)lookup("ompt_set_callback");
  ON(device_initialize, on_initialize);
  ON(device_load, on_load);
  ON(device_unload, on_unload);
  ON(device_finalize, on_finalize);
  subscribe();
  return 1;
}

static void end_tool(ompt_data_t *data) {
  for (int device = 0; device < MOST_DEVICES; device++)
    CHECK(!is_initialized(device));
  if (at_tool_end)
    at_tool_end();
}

ompt_start_tool_result_t *ompt_start_tool(unsigned version, const char *runtime) {
  static ompt_start_tool_result_t tool = {begin_tool, end_tool};
  return &tool;
}
