!! error: a kernel writes past the end of `field`

program array_overrun
  real, allocatable :: field(:)
  integer :: i, last
  allocate (field(50), source=0.0)
#ifdef FIXED
  last = 50
#else
  last = 51
#endif
  !$omp target map(tofrom: field)
  do i = 1, last
    field(i) = i ! reported here
  end do
  !$omp end target
  if (field(50) /= 50) stop 2
end program
