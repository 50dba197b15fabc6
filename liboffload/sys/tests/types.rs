use offload_sys::*;

#[test]
fn structs_have_the_sizes_of_their_c_twins() {
    assert_eq!(size_of::<ol_error_struct_t>(), 16);
    assert_eq!(size_of::<ol_code_location_t>(), 24);
    assert_eq!(size_of::<ol_kernel_launch_size_args_t>(), 40);
    assert_eq!(size_of::<ol_kernel_launch_prop_t>(), 16);
    assert_eq!(OL_INIT_ARGS_INIT.size, 24);
}

#[test]
fn enums_print_their_c_name_or_their_number() {
    assert_eq!(ol_errc_t(6).name(), Some("OL_ERRC_NOT_FOUND"));
    assert_eq!(ol_errc_t(99).name(), None);
    assert_eq!(format!("{:?} {:?}", ol_mem_info_t::BASE, ol_mem_info_t(99)), "OL_MEM_INFO_BASE 99");
}

#[test]
fn flags_print_each_bit() {
    type Flags = ol_memory_register_flags_t;
    assert_eq!(Flags::LOCK_MEMORY | Flags::UNLOCK_MEMORY, Flags::ALL);
    assert_eq!(format!("{:?}", Flags::NONE), "0");
    assert_eq!(format!("{:?}", ol_memory_register_flags_t(8)), "0x8");
    assert_eq!(
        format!("{:?}", ol_memory_register_flags_t(0xb)),
        "OL_MEMORY_REGISTER_FLAG_LOCK_MEMORY | OL_MEMORY_REGISTER_FLAG_UNLOCK_MEMORY | 0x8"
    );
}
