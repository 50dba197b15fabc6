! OpenACC and OpenMP from gfortran, with a module's variables on the device.

module state
  implicit none
  integer :: calls(1) = 10
  !$acc declare copyin(calls)
  real, allocatable :: weights(:)
end module

subroutine with_openacc
  use openacc
  use state
  implicit none
  real :: total
  logical :: on_device
  integer :: i

  allocate (weights(100), source=2.0)
  total = 0
  !$acc enter data copyin(weights)
  weights = 0
  !$acc parallel loop reduction(+:total) present(weights) copy(total) async(1)
  do i = 1, 100
    total = total + weights(i)
  end do
  !$acc wait
  !$acc exit data copyout(weights)
  if (total /= 200 .or. any(weights /= 2)) error stop 1

  !$acc serial copyout(on_device)
  calls(1) = calls(1) + 1
  on_device = acc_on_device(acc_device_not_host)
  !$acc end serial
  if (calls(1) /= 10 .or. .not. on_device) error stop 2
  call acc_update_self(calls)
  if (calls(1) /= 11) error stop 3
end subroutine

program both
  use omp_lib
  implicit none
  real :: total, scratch(4)
  logical :: on_host

  call with_openacc
  scratch = 1
  !$omp target map(to: scratch) map(from: total, on_host)
  scratch = scratch + 1
  total = sum(scratch)
  on_host = omp_is_initial_device()
  !$omp end target
  if (total /= 8 .or. any(scratch /= 1) .or. on_host) error stop 4
  print '(a)', 'passed'
end program
