// The routines that act as a directive with one item: X(name, action, map kind).
#pragma once

#define ENTERING(X)                   \
  X(acc_copyin, ENTER, TO)            \
  X(acc_pcopyin, ENTER, TO)           \
  X(acc_present_or_copyin, ENTER, TO) \
  X(acc_create, ENTER, CREATE)        \
  X(acc_pcreate, ENTER, CREATE)       \
  X(acc_present_or_create, ENTER, CREATE)

#define LEAVING_OR_UPDATING(X)                \
  X(acc_copyout, EXIT, FROM)                  \
  X(acc_copyout_finalize, EXIT, FORCE | FROM) \
  X(acc_delete, EXIT, RELEASE)                \
  X(acc_delete_finalize, EXIT, DELETE_ALL)    \
  X(acc_update_device, UPDATE, FORCE | TO)    \
  X(acc_update_self, UPDATE, FORCE | FROM)

#define WITH_ASYNC(X) X(acc_copyin, ENTER, TO) X(acc_create, ENTER, CREATE) LEAVING_OR_UPDATING(X)
