! Named cases and their checks, as in check.h. Failed checks go to stdout with status 2.
module checks
  implicit none
contains
  function selected_case() result(name)
    character(80) :: name
    call get_command_argument(1, name)
  end function

  subroutine check(condition, claim)
    logical, intent(in) :: condition
    character(*), intent(in) :: claim
    if (condition) return
    print '(2a)', 'false: ', claim
    stop 2, quiet=.true.
  end subroutine

  subroutine check_equal(actual, expected, what)
    integer, intent(in) :: actual(:), expected(:)
    character(*), intent(in) :: what
    if (size(actual) == size(expected)) then
      if (all(actual == expected)) return
    end if
    print '(a, *(1x, i0))', what // ':', actual
    print '(a, *(1x, i0))', 'expected:', expected
    stop 2, quiet=.true.
  end subroutine
end module
