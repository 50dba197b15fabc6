! Runs kernels and meets errors, and ends with one that it does not handle: binding IMAGE
module callbacks
  use, intrinsic :: iso_c_binding
  use offload
  implicit none
contains
  subroutine count_launches(activity, user_data) bind(c)
    type(ol_activity_t), intent(in) :: activity
    type(c_ptr), value :: user_data
    integer(c_int32_t), pointer :: launches
    call c_f_pointer(user_data, launches)
    if (activity%kind == OL_ACTIVITY_KIND_LAUNCH .and. activity%phase == OL_ACTIVITY_PHASE_BEGIN) launches = launches + 1
  end subroutine
end module

program binding
  use callbacks
  implicit none
  type, bind(c) :: pair_t
    integer(c_int8_t) :: small
    real(c_double) :: large
  end type
  type(pair_t), target :: pair
  integer(c_int8_t), allocatable, target :: image(:)
  real(c_double), target :: sums(2, 3, 2)
  integer(c_int32_t), target :: values(3), offset
  integer(c_int32_t), target, volatile :: launches
  type(ol_device_handle_t), allocatable :: devices(:), members(:)
  type(ol_context_handle_t) :: context
  type(ol_queue_handle_t) :: queue
  type(ol_program_handle_t) :: program
  type(ol_symbol_handle_t) :: mix, reverse, diverge, variable
  type(ol_subscriber_handle_t) :: subscriber
  type(ol_dimensions_t) :: widest
  type(c_ptr) :: memory
  character(:), allocatable :: name
  character(4096) :: path
  character(200) :: message
  integer :: file, bytes, stat
  logical :: is_so

  call get_command_argument(1, path)
  open (newunit=file, file=path, access="stream", action="read", status="old")
  inquire (file, size=bytes)
  allocate (image(bytes))
  read (file) image

  call ol_get_devices(devices, stat)
  call expect(stat == OL_ERRC_UNINITIALIZED .and. size(devices) == 0, "a call before ol_init")
  call ol_init(ol_init_args_t())
  call ol_get_compatible_devices(image, devices)
  call ol_create_context(devices(1:1), context)
  call ol_create_queue(context, devices(1), queue)
  call ol_create_program(context, devices(1), image, program)
  call ol_get_symbol(program, "mix    ", OL_SYMBOL_KIND_KERNEL, mix)
  call ol_get_symbol(program, "reverse", OL_SYMBOL_KIND_KERNEL, reverse)
  call ol_get_symbol(program, "diverge", OL_SYMBOL_KIND_KERNEL, diverge)
  call ol_get_symbol(program, "offset", OL_SYMBOL_KIND_GLOBAL_VARIABLE, variable)

  call ol_get_symbol_name(mix, name)
  call expect(name == "mix" .and. len(name) == 3, "a text")
  call ol_get_context_devices(context, members)
  call expect(size(members) == 1 .and. members(1)%id == devices(1)%id, "an array")
  call ol_get_device_max_work_group_size_per_dimension(devices(1), widest)
  call expect(widest%x >= 256 .and. widest%z >= 1, "a struct")
  call ol_is_valid_binary(devices(1), image(:100), is_so)
  call expect(.not. is_so, "a logical")
  call ol_query_queue(queue, is_so)
  call expect(is_so, "an optional output")

  launches = 0
  call ol_subscribe(count_launches, c_loc(launches), subscriber)
  offset = 5
  pair = pair_t(3_c_int8_t, 4.0_c_double)
  call ol_write_global(variable, offset)
  call ol_mem_alloc(context, devices(1), OL_ALLOC_TYPE_DEVICE, 96_c_size_t, memory)
  call ol_launch(queue, mix, [2, 3], [1, 1, 2], &
                 [ol_arg(memory), ol_arg(1_c_int16_t), ol_arg(2.0_c_float), ol_arg_at(c_loc(pair), c_sizeof(pair))])
  call ol_copy_from_device(queue, sums, memory)
  call expect(nint(sums(1, 1, 1)) == 43215 .and. nint(sums(2, 3, 2)) == 1143215, "a launch")
  values = [1, 2, 3]
  call ol_copy_to_device(queue, memory, values)
  call ol_launch(queue, reverse, [1], [3], [ol_arg(memory)], shared_memory=c_sizeof(values))
  call ol_copy_from_device(queue, values, memory)
  call expect(all(values == [3, 2, 1]), "shared memory")
  call ol_unsubscribe(subscriber)
  call expect(launches == 2, "a callback")

  call ol_get_symbol(program, "absent", OL_SYMBOL_KIND_KERNEL, variable, stat, message)
  call expect(stat == OL_ERRC_NOT_FOUND .and. index(message, "absent") > 0 .and. variable%id == 0, "a missing kernel")
  call ol_copy_from_device(queue, sums(1, :, :), memory, stat, message)
  call expect(stat == OL_ERRC_INVALID_ARGUMENT .and. index(message, "contiguous") > 0, "a section with gaps")
  call ol_copy_to_device(queue, memory, image, stat)
  call expect(stat == OL_ERRC_INVALID_SIZE, "an overrun")
  call ol_mem_prefetch(queue, [memory], flags=0, stat=stat)
  call expect(stat == OL_ERRC_INVALID_SIZE, "arrays of two lengths")
  call ol_launch(queue, mix, [1, 1, 1, 1], [1], stat=stat)
  call expect(stat == OL_ERRC_INVALID_SIZE, "four axes")
  call ol_check(olMemFree(context, memory), stat)
  call expect(stat == 0, "the C function")

  call ol_launch(queue, diverge, [1], [2])
  print "(a)", "All is well so far."
  call ol_sync_queue(queue)

contains
  subroutine expect(condition, what)
    logical, intent(in) :: condition
    character(*), intent(in) :: what
    if (.not. condition) error stop "wrong: " // what
  end subroutine
end program
