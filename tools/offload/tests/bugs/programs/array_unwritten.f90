!! error: uninitialised device data is copied back to the host from `counts`
!! 4 of its 80 bytes are uninitialised

program array_unwritten
  integer :: counts(20), i, last
#ifdef FIXED
  last = 20
#else
  last = 19
#endif
  !$omp target map(from: counts) ! reported here
  do i = 1, last
    counts(i) = i
  end do
  !$omp end target
  if (counts(19) /= 19) stop 2
end program
