//! Generates the AMD back end's bindings, which are committed so that building needs neither ROCr nor libclang.

use std::fs;

use anyhow::{Context, Result, ensure};
use bindgen::{Builder, EnumVariation};

use crate::packages;
use crate::toolchains::Toolchains;
use crate::workspace::Workspace;

const FOLDER: &str = "backends/amdgpu/src/bindings";

/// Every runtime from ROCm 5.2 on has these.
const REQUIRED: &str = "\
    hsa_init hsa_shut_down hsa_status_string hsa_system_get_info hsa_amd_register_system_event_handler \
    hsa_iterate_agents hsa_agent_get_info hsa_agent_iterate_isas hsa_isa_get_info_alt \
    hsa_amd_agent_iterate_memory_pools hsa_amd_memory_pool_get_info hsa_amd_agent_memory_pool_get_info \
    hsa_amd_memory_pool_allocate hsa_amd_memory_pool_free hsa_amd_agents_allow_access \
    hsa_amd_memory_lock hsa_amd_memory_unlock hsa_amd_pointer_info hsa_amd_memory_async_copy \
    hsa_signal_create hsa_signal_destroy hsa_signal_load_scacquire hsa_signal_store_relaxed \
    hsa_signal_store_screlease hsa_signal_wait_scacquire hsa_amd_signal_wait_any \
    hsa_queue_create hsa_queue_destroy hsa_queue_load_read_index_scacquire hsa_queue_add_write_index_relaxed \
    hsa_amd_profiling_set_profiler_enabled hsa_amd_profiling_get_dispatch_time \
    hsa_code_object_reader_create_from_memory hsa_code_object_reader_destroy \
    hsa_executable_create_alt hsa_executable_load_agent_code_object hsa_executable_freeze hsa_executable_destroy \
    hsa_executable_get_symbol_by_name hsa_executable_symbol_get_info";

/// Newer or provisional calls, which the back end can do without.
const OPTIONAL: &str = "hsa_amd_svm_prefetch_async hsa_amd_memory_async_copy_rect";

/// What no function's signature mentions.
const TYPES: &str = "\
    hsa_kernel_dispatch_packet_t hsa_barrier_and_packet_t hsa_packet_type_t hsa_packet_header_t hsa_fence_scope_t \
    hsa_queue_type_t hsa_device_type_t hsa_amd_agent_info_t hsa_amd_agent_memory_properties_t hsa_amd_segment_t \
    hsa_amd_memory_pool_global_flag_t hsa_amd_memory_pool_access_t hsa_amd_memory_fault_reason_t \
    hsa_pitched_ptr_t hsa_dim3_t hsa_amd_copy_direction_t";

pub fn run(workspace: &Workspace, only_check: bool) -> Result<()> {
    packages::require(&[packages::CLANG_22])?;
    let headers = Toolchains::locate(workspace)?.install_rocr_headers()?;
    let any_of = |names: &str| names.split_whitespace().collect::<Vec<_>>().join("|");
    let common = |table: &str, functions: &str| {
        Builder::default()
            .header_contents("hsa_all.h", "#include <hsa/hsa_ext_amd.h>")
            .clang_arg(format!("-I{}", headers.display()))
            .dynamic_library_name(table)
            .allowlist_function(any_of(functions))
            .default_enum_style(EnumVariation::NewType { is_bitfield: false, is_global: true })
            .prepend_enum_name(false)
            .derive_default(true)
            .derive_partialeq(true)
            .generate_comments(false)
            .layout_tests(false)
            .wrap_unsafe_ops(true)
            .rust_target(
                bindgen::RustTarget::stable(85, 0).expect("bindgen knows the first release of this edition"),
            )
            .rust_edition(bindgen::RustEdition::Edition2024)
            .rustfmt_configuration_file(Some(workspace.root().join("rustfmt.toml")))
    };
    let required = common("Required", REQUIRED).allowlist_type(any_of(TYPES)).dynamic_link_require_all(true);
    let optional =
        common("Optional", OPTIONAL).allowlist_recursively(false).raw_line("use super::required::*;");
    for (name, builder) in [("required.rs", required), ("optional.rs", optional)] {
        let (file, text) = (workspace.root().join(FOLDER).join(name), builder.generate()?.to_string());
        if only_check {
            let is_current = fs::read_to_string(&file).is_ok_and(|current| current == text);
            ensure!(is_current, "{FOLDER}/{name} is out of date; run `cargo xtask hsa-bindings`");
        } else {
            fs::write(&file, text).with_context(|| format!("cannot write {}", file.display()))?;
        }
    }
    Ok(())
}
