! A device image has a Fortran runtime of its own, with its own buffers.
!! targets = "remote"
include 'check.f90'

program printing
  use checks
  use omp_lib
  implicit none
  integer :: device

  select case (selected_case())
  !! stdout = ["host 0", "device 0 of 2", "host 1", "device 1 of 2"]
  case ("printed_lines_keep_their_order")
    do device = 0, 1
      print '(a, i0)', 'host ', device
      flush (6)
      !$omp target device(device)
      print '(a, i0, a, i0)', 'device ', omp_get_device_num(), ' of ', omp_get_num_devices()
      !$omp end target
    end do

  case default
    call check(.false., 'the case exists')
  end select
end program
