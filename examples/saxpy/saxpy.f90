! Computes y = 2x + y on the first device that takes the image: saxpy IMAGE
program saxpy
  use, intrinsic :: iso_c_binding
  use offload
  implicit none
  integer, parameter :: n = 100000, group_size = 256
  real(c_float), target, save :: x(n), y(n)
  integer(c_int8_t), allocatable, target :: image(:)
  type(ol_device_handle_t), allocatable :: devices(:)
  type(ol_context_handle_t) :: context
  type(ol_queue_handle_t) :: queue
  type(ol_program_handle_t) :: program
  type(ol_symbol_handle_t) :: kernel
  type(c_ptr) :: device_x, device_y
  character(4096) :: path
  integer :: file, bytes, i

  if (command_argument_count() /= 1) error stop "usage: saxpy IMAGE"
  call get_command_argument(1, path)
  open (newunit=file, file=path, access="stream", action="read", status="old")
  inquire (file, size=bytes)
  allocate (image(bytes))
  read (file) image
  close (file)

  ! With no `stat`, a failure ends the program with its message.
  call ol_init()
  call ol_get_compatible_devices(image, devices)
  if (size(devices) == 0) error stop "saxpy: no device takes the image"
  call ol_create_context(devices(1:1), context)
  call ol_create_queue(context, devices(1), queue)
  call ol_create_program(context, devices(1), image, program)
  call ol_get_symbol(program, "saxpy", OL_SYMBOL_KIND_KERNEL, kernel)

  do i = 1, n
    x(i) = real(i - 1, c_float)
  end do
  y = 1
  call ol_mem_alloc(context, devices(1), OL_ALLOC_TYPE_DEVICE, c_sizeof(x), device_x)
  call ol_mem_alloc(context, devices(1), OL_ALLOC_TYPE_DEVICE, c_sizeof(y), device_y)

  call ol_copy_to_device(queue, device_x, x)
  call ol_copy_to_device(queue, device_y, y)
  call ol_launch(queue, kernel, [ceiling(real(n) / group_size)], [group_size], &
                 [ol_arg(int(n, c_int32_t)), ol_arg(2.0_c_float), ol_arg(device_x), ol_arg(device_y)])
  call ol_copy_from_device(queue, y, device_y)
  print "(a, i0)", "The sum of y is ", sum(int(y, c_int64_t))

  ! The context takes all that it owns with it.
  call ol_destroy_context(context)
  call ol_shut_down()
end program
