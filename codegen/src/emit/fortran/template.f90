! @NOTICE@
! SPDX-License-Identifier: Apache-2.0 WITH LLVM-exception
!
! liboffload for Fortran 2018. Compile this file with the program, and link with -loffload.
!
! Each function of the C API is here under its own name, as `olMemAlloc`, and as a subroutine, as `ol_mem_alloc`. Each
! property has a subroutine too, as `ol_get_device_name`. The subroutines end with an optional `stat` and `errmsg`, as
! `allocate` does: `stat` receives 0 or an `OL_ERRC_` code, and without it a failure ends the program.

module offload
  use, intrinsic :: iso_c_binding
  implicit none
  private
  public :: ol_arg_t, ol_arg, ol_arg_at, ol_launch, ol_copy_to_device, ol_copy_from_device, ol_check
@DECLARATIONS@
  !> One argument of a kernel, from `ol_arg` or `ol_arg_at`.
  type :: ol_arg_t
    private
    integer(c_int64_t) :: words(2) = 0
    type(c_ptr) :: address = c_null_ptr
    integer(c_size_t) :: bytes = 0
  end type

  !> A number or an address as an argument. Its kind must be that of the kernel's parameter.
  interface ol_arg
    module procedure arg_int8, arg_int16, arg_int32, arg_int64, arg_float, arg_double
    module procedure arg_float_complex, arg_double_complex, arg_bool, arg_pointer
  end interface

  !> The standard puts these two first in the descriptor of any array.
  type, bind(c) :: descriptor_start
    type(c_ptr) :: address
    integer(c_size_t) :: element_bytes
  end type

  !> The handles that an iteration has shown.
  type :: collection
    integer(c_intptr_t), allocatable :: ids(:)
  end type

  interface
    type(c_ptr) function read_descriptor(start, array, bytes) bind(c, name="memmove")
      import
      type(descriptor_start), intent(out) :: start
      type(*), intent(in) :: array(..)
      integer(c_size_t), value :: bytes
    end function

    integer(c_size_t) function text_length(text) bind(c, name="strlen")
      import
      type(c_ptr), value :: text
    end function
@INTERFACES@  end interface

contains

  !> Treats the result of a function of the C API as the subroutines do.
  recursive subroutine ol_check(result, stat, errmsg)
    type(c_ptr), intent(in) :: result
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_error_struct_t), pointer :: record
    character(kind=c_char), pointer :: letters(:)
    character(:), allocatable :: details
    if (present(stat)) stat = 0
    if (.not. c_associated(result)) return
    call c_f_pointer(result, record)
    call c_f_pointer(record%details, letters, [text_length(record%details) + 1])
    call set_text(details, letters)
    call fail(record%code, details, stat, errmsg)
  end subroutine

  recursive subroutine fail(code, details, stat, errmsg)
    integer(c_int32_t), intent(in) :: code
    character(*), intent(in) :: details
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (.not. present(stat)) error stop "offload: " // details
    stat = code
    if (present(errmsg)) errmsg = details
  end subroutine

  !> Says so if not.
  recursive logical function holds(condition, code, details, stat, errmsg)
    logical, intent(in) :: condition
    integer(c_int32_t), intent(in) :: code
    character(*), intent(in) :: details
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    holds = condition
    if (present(stat)) stat = 0
    if (.not. holds) call fail(code, details, stat, errmsg)
  end function

  recursive logical function is_whole(array, stat, errmsg)
    type(*), intent(in) :: array(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    is_whole = holds((is_contiguous(array) .or. size(array) == 0) .and. size(array, kind=c_size_t) >= 0, &
      OL_ERRC_INVALID_ARGUMENT, "the array is not contiguous, or has an assumed size", stat, errmsg)
  end function

  recursive integer(c_size_t) function bytes_in(array)
    type(*), intent(in) :: array(..)
    type(descriptor_start) :: start
    if (.not. c_associated(read_descriptor(start, array, c_sizeof(start)))) error stop
    bytes_in = start%element_bytes * size(array, kind=c_size_t)
  end function

  !> The same as `size`, for a procedure with an argument of that name.
  recursive integer(c_size_t) function elements_in(array)
    type(*), intent(in), optional :: array(:)
    elements_in = 0
    if (present(array)) elements_in = size(array, kind=c_size_t)
  end function

  recursive logical(c_bool) function collect(id, found) bind(c, name="")
    integer(c_intptr_t), value :: id
    type(c_ptr), value :: found
    type(collection), pointer :: list
    call c_f_pointer(found, list)
    list%ids = [list%ids, id]
    collect = .true.
  end function

  recursive logical function are_equal(length, other, stat, errmsg)
    integer(c_size_t), intent(in) :: length, other
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    are_equal = holds(length == other, OL_ERRC_INVALID_SIZE, "arrays that go together differ in length", stat, errmsg)
  end function

  !> Trailing blanks do not count.
  pure function c_text(text) result(letters)
    character(*), intent(in) :: text
    character(kind=c_char) :: letters(len_trim(text) + 1)
    integer :: i
    letters = c_null_char
    do i = 1, len_trim(text)
      letters(i) = text(i:i)
    end do
  end function

  !> The last of the letters is a null.
  pure subroutine set_text(text, letters)
    character(:), allocatable, intent(out) :: text
    character(kind=c_char), intent(in) :: letters(:)
    integer :: i
    allocate(character(max(size(letters) - 1, 0)) :: text)
    do i = 1, len(text)
      text(i:i) = letters(i)
    end do
  end subroutine

  pure type(ol_arg_t) function arg_of(bytes)
    integer(c_int8_t), intent(in) :: bytes(:)
    integer(c_int8_t) :: padded(16)
    padded = 0
    padded(:size(bytes)) = bytes
    arg_of = ol_arg_t(transfer(padded, 0_c_int64_t, 2), c_null_ptr, size(bytes, kind=c_size_t))
  end function
@ARGUMENTS@
  !> The bytes at `address`, such as those of a struct, as an argument. They are read when the kernel is launched.
  type(ol_arg_t) function ol_arg_at(address, bytes)
    type(c_ptr), intent(in) :: address
    integer(c_size_t), intent(in) :: bytes
    ol_arg_at = ol_arg_t(0, address, bytes)
  end function

  !> Queues a kernel over `groups` groups of `group_size` items, each with one to three axes.
  recursive subroutine ol_launch(queue, kernel, groups, group_size, args, shared_memory, stat, errmsg)
    type(ol_queue_handle_t), intent(in) :: queue
    type(ol_symbol_handle_t), intent(in) :: kernel
    integer, intent(in) :: groups(:), group_size(:)
    type(ol_arg_t), intent(in), optional :: args(:)
    integer(c_size_t), intent(in), optional :: shared_memory
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_arg_t), allocatable, target :: copies(:)
    type(c_ptr), allocatable, target :: addresses(:)
    integer(c_size_t), allocatable, target :: sizes(:)
    type(ol_kernel_launch_size_args_t) :: geometry
    type(ol_device_handle_t) :: device
    integer :: i
    if (.not. holds(is_extent(groups) .and. is_extent(group_size), OL_ERRC_INVALID_SIZE, &
      "a launch has one to three axes, and none is negative", stat, errmsg)) return
    geometry = ol_kernel_launch_size_args_t(3, dimensions_of(groups), dimensions_of(group_size), 0)
    if (present(shared_memory)) geometry%dyn_shared_memory = shared_memory
    allocate(copies(elements_in(args)), addresses(elements_in(args)), sizes(elements_in(args)))
    do i = 1, size(copies)
      copies(i) = args(i)
      addresses(i) = merge(copies(i)%address, c_loc(copies(i)%words), c_associated(copies(i)%address))
      sizes(i) = copies(i)%bytes
    end do
    call ol_get_queue_device(queue, device, stat, errmsg)
    if (has_failed(stat)) return
    call ol_launch_kernel(queue, device, kernel, geometry, arg_ptrs=addresses, arg_sizes=sizes, stat=stat, errmsg=errmsg)
  end subroutine

  pure logical function is_extent(axes)
    integer, intent(in) :: axes(:)
    is_extent = size(axes) >= 1 .and. size(axes) <= 3 .and. all(axes >= 0)
  end function

  pure type(ol_dimensions_t) function dimensions_of(axes)
    integer, intent(in) :: axes(:)
    integer(c_int32_t) :: padded(3)
    padded = 1
    padded(:size(axes)) = int(axes, c_int32_t)
    dimensions_of = ol_dimensions_t(padded(1), padded(2), padded(3))
  end function

  pure logical function has_failed(stat)
    integer, intent(in), optional :: stat
    has_failed = .false.
    if (present(stat)) has_failed = stat /= 0
  end function

  !> Copies a contiguous array of any type to the queue's device, in the queue's order, and waits. `ol_memcpy` does not wait.
  recursive subroutine ol_copy_to_device(queue, to, array, stat, errmsg)
    type(ol_queue_handle_t), intent(in) :: queue
    type(c_ptr), intent(in) :: to
    type(*), intent(in), target :: array(..)
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (is_whole(array, stat, errmsg)) call copy(queue, to, c_loc(array), bytes_in(array), .true., stat, errmsg)
  end subroutine

  !> Fills a contiguous array of any type from the queue's device, in the queue's order, and waits.
  recursive subroutine ol_copy_from_device(queue, array, from, stat, errmsg)
    type(ol_queue_handle_t), intent(in) :: queue
    type(*), intent(inout), target :: array(..)
    type(c_ptr), intent(in) :: from
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    if (is_whole(array, stat, errmsg)) call copy(queue, c_loc(array), from, bytes_in(array), .false., stat, errmsg)
  end subroutine

  recursive subroutine copy(queue, to, from, bytes, is_inward, stat, errmsg)
    type(ol_queue_handle_t), intent(in) :: queue
    type(c_ptr), intent(in) :: to, from
    integer(c_size_t), intent(in) :: bytes
    logical, intent(in) :: is_inward
    integer, intent(out), optional :: stat
    character(*), intent(inout), optional :: errmsg
    type(ol_device_handle_t) :: device, host
    call ol_get_queue_device(queue, device, stat, errmsg)
    if (has_failed(stat)) return
    if (bytes > 0) then
      call ol_memcpy(queue, to, merge(device, host, is_inward), from, merge(host, device, is_inward), bytes, stat, errmsg)
    end if
    if (.not. has_failed(stat)) call ol_sync_queue(queue, stat, errmsg)
  end subroutine
@SUBROUTINES@
end module
