! What total.c offers, from flang.
module league
  use iso_c_binding
  use omp_lib
  implicit none
  integer(c_int) :: total = 0
  !$omp declare target enter(total)
contains
  integer(c_int) function add(amount) bind(c)
    integer(c_int), value :: amount
    integer(c_int) :: latest
    !$omp target map(from: latest)
    total = total + amount
    latest = total
    !$omp end target
    add = latest
  end function

  ! Adds to each value the number of its team, of three, and leaves the result on the device.
  subroutine add_team_numbers(values, count) bind(c)
    integer(c_int), value :: count
    integer(c_int) :: values(count), i
    !$omp target teams distribute parallel do num_teams(3) num_threads(2) map(present, alloc: values)
    do i = 1, count
      values(i) = values(i) + omp_get_team_num()
    end do
  end subroutine
end module
