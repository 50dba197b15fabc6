program names
  call relax()
contains
  subroutine relax()
    real :: cells(100) = 0
    !$omp target enter data map(to: cells)
    !$omp target
    cells(1) = 1
    !$omp end target
  end subroutine
end program
