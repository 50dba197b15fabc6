// Sizes and values that programs built against LLVM's header rely on. Valid as C and as C++.

// First, to show that it needs nothing else; twice, to show that it is guarded.
#include "OffloadAPI.h"
#include "OffloadAPI.h"

#include <assert.h>

#define EXPECT(condition) static_assert(condition, #condition)

EXPECT(OL_VERSION_MAJOR == 0 && OL_VERSION_MINOR == 0 && OL_VERSION_PATCH == 1);

EXPECT(sizeof(ol_errc_t) == 4 && sizeof(ol_device_info_t) == 4 && sizeof(ol_mem_migration_flags_t) == 4);
EXPECT(sizeof(ol_error_struct_t) == 16);
EXPECT(sizeof(ol_code_location_t) == 24);
EXPECT(sizeof(ol_dimensions_t) == 12);
EXPECT(sizeof(ol_init_args_t) == 24 && offsetof(ol_init_args_t, Platforms) == 16);
EXPECT(sizeof(ol_kernel_launch_size_args_t) == 40 && offsetof(ol_kernel_launch_size_args_t, GroupSize) == 20);
EXPECT(sizeof(ol_kernel_launch_prop_t) == 16);
EXPECT(sizeof(ol_strided_copy_t) == 64);

EXPECT(OL_ERRC_NOT_FOUND == 6 && OL_ERRC_UNINITIALIZED == 18 && OL_ERRC_INVALID_CONTEXT == 24);
EXPECT(OL_ERRC_SYMBOL_KIND == 25 && OL_ERRC_LAST == 26 && OL_ERRC_FORCE_UINT32 == 0x7fffffff);
EXPECT(OL_PLATFORM_BACKEND_HOST == 4 && OL_DEVICE_TYPE_HOST == 4 && OL_ALLOC_TYPE_MANAGED == 2);
EXPECT(OL_DEVICE_INFO_NUM_LANES == 19 && OL_DEVICE_INFO_DRIVER_ID == 34 && OL_DEVICE_INFO_LAST == 46);
EXPECT(OL_CONTEXT_INFO_NATIVE_HANDLE == 3 && OL_QUEUE_INFO_EMPTY == 2 && OL_MEM_INFO_BASE == 1);
EXPECT(OL_SYMBOL_INFO_GLOBAL_VARIABLE_HOST_ADDRESS == 6 && OL_EVENT_FLAGS_ENABLE_PROFILING == 1);
EXPECT(OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY == 2 && OL_MEMORY_REGISTER_FLAG_LAST == 4);
EXPECT(OL_DEVICE_FP_CAPABILITY_FLAG_SOFT_FLOAT == 0x80);

// Extensions leave _LAST alone.
EXPECT(OL_PLATFORM_INFO_UNAVAILABLE_REASON == 0x1000 && OL_PLATFORM_INFO_LAST == 5);
EXPECT(OL_KERNEL_LAUNCH_PROP_TYPE_WORD_ARGUMENTS == 0x1000 && OL_KERNEL_LAUNCH_PROP_TYPE_LAST == 2);

OL_NODISCARD bool uses_the_macros(ol_context_handle_t context, void *address, ol_code_location_t *here);

bool uses_the_macros(ol_context_handle_t context, void *address, ol_code_location_t *here) {
  ol_init_args_t args = OL_INIT_ARGS_INIT;
  ol_kernel_launch_prop_t properties[] = {OL_KERNEL_LAUNCH_PROP_END};
  ol_mem_free_params_t params = {&context, &address};
  return olInit(&args) == OL_SUCCESS && properties[0].data == NULL &&
         olMemFreeWithCodeLoc(*params.pContext, *params.pAddress, here)->Code == OL_ERRC_NOT_FOUND;
}
