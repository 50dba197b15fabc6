// A program linked against LLVM 22's libomptarget may ask for any of these, by version.
#include "check.h"

#include <dlfcn.h>

static const char *const EXPORTS[] = {
    "__tgt_register_lib", "__tgt_unregister_lib", "__tgt_register_requires", "__tgt_rtl_init",
    "__tgt_rtl_deinit", "__tgt_init_all_rtls", "__tgt_target_data_begin", "__tgt_target_data_begin_mapper",
    "__tgt_target_data_begin_nowait", "__tgt_target_data_begin_nowait_mapper", "__tgt_target_data_end",
    "__tgt_target_data_end_mapper", "__tgt_target_data_end_nowait", "__tgt_target_data_end_nowait_mapper",
    "__tgt_target_data_update", "__tgt_target_data_update_mapper", "__tgt_target_data_update_nowait",
    "__tgt_target_data_update_nowait_mapper", "__tgt_target", "__tgt_target_mapper", "__tgt_target_nowait",
    "__tgt_target_nowait_mapper", "__tgt_target_teams", "__tgt_target_teams_mapper",
    "__tgt_target_teams_nowait", "__tgt_target_teams_nowait_mapper", "__tgt_target_kernel",
    "__tgt_target_kernel_nowait", "__tgt_target_nowait_query", "__tgt_target_sync",
    "__tgt_mapper_num_components", "__tgt_push_mapper_component", "__tgt_set_info_flag",
    "__tgt_print_device_info", "__tgt_interop_init", "__tgt_interop_use", "__tgt_interop_destroy",
    "__tgt_interop_get", "__tgt_interop_use60", "__tgt_interop_release", "__kmpc_push_target_tripcount",
    "__kmpc_push_target_tripcount_mapper", "omp_get_num_devices", "omp_get_device_num",
    "omp_get_initial_device", "omp_get_mapped_ptr", "omp_get_device_from_uid", "omp_get_uid_from_device",
    "omp_get_interop_int", "omp_get_interop_ptr", "omp_get_interop_str", "omp_get_interop_name",
    "omp_get_interop_type_desc", "omp_target_alloc", "omp_target_free", "omp_target_is_present",
    "omp_target_is_accessible", "omp_target_associate_ptr", "omp_target_disassociate_ptr",
    "omp_target_memcpy", "omp_target_memcpy_async", "omp_target_memcpy_rect",
    "omp_target_memcpy_rect_async", "omp_target_memset", "omp_target_memset_async",
    "llvm_omp_target_alloc_host", "llvm_omp_target_alloc_shared", "llvm_omp_target_alloc_device",
    "llvm_omp_target_free_host", "llvm_omp_target_free_shared", "llvm_omp_target_free_device",
    "llvm_omp_target_lock_mem", "llvm_omp_target_unlock_mem", "llvm_omp_target_dynamic_shared_alloc",
    "ompx_dump_mapping_tables", "ompx_interop_add_completion_callback", "llvmLaunchKernel",
    "__llvmPushCallConfiguration", "__llvmPopCallConfiguration", "__tgt_activate_record_replay",
    "__tgt_target_kernel_replay",
};

CASE(every_name_has_llvms_version) {
  Dl_info runtime, found;
  CHECK(dladdr(dlsym(RTLD_DEFAULT, "__tgt_register_lib"), &runtime));
  void *library = dlopen(runtime.dli_fname, RTLD_NOW | RTLD_NOLOAD);
  CHECK(library);
  // A library with no versions would answer to any.
  CHECK(!dlvsym(library, EXPORTS[0], "VERS0.0"));
  for (size_t i = 0; i < sizeof EXPORTS / sizeof *EXPORTS; i++)
    if (!dladdr(dlvsym(library, EXPORTS[i], "VERS1.0"), &found) || found.dli_fbase != runtime.dli_fbase)
      FAIL("%s@VERS1.0 is missing", EXPORTS[i]);
}
