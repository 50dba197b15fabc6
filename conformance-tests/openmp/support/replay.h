// Runs a case's regions in a process that records them, and has the installed `offload replay` verify each.
#pragma once

#include "check.h"

#include <dlfcn.h>

// Call it first. It returns only in the process that records.
static inline void record_and_verify(int launches) {
  // The status of the recording run passes through, since a driver double has that stop after one launch.
  static const char SCRIPT[] =
      "count=$1 offload=${2%/lib/*}/bin/offload folder=$(mktemp -d); shift 2; trap 'rm -r \"$folder\"' EXIT\n"
      "LIBOMPTARGET_RECORD=1 LIBOMPTARGET_RECORD_DIR=$folder \"$@\" || exit\n"
      "said=$(\"$offload\" replay --verify --repeat 2 \"$folder\"/*.json) &&\n"
      "  [ \"$(echo \"$said\" | grep -c 'of which the kernel changes')\" = \"$count\" ] || { echo \"$said\"; exit 2; }";
  if (getenv("LIBOMPTARGET_RECORD"))
    return;
  Dl_info runtime;
  CHECK(dladdr(dlsym(RTLD_DEFAULT, "__tgt_register_lib"), &runtime));
  char count[16], **own = library_paths - 2;
  snprintf(count, sizeof count, "%d", launches);
  execl("/bin/sh", "sh", "-c", SCRIPT, "sh", count, runtime.dli_fname, own[0], own[1], own[2], (char *)NULL);
  FAIL("%s", "cannot start a shell");
}
