! Descriptors, dummy arguments, derived types, and the procedures of the openacc module. A failure stops with its number.
module arrays_cases
  use openacc
  implicit none
  integer :: factor(1) = 2
  integer, allocatable :: pool(:)
  !$acc declare copyin(factor) create(pool)
  type :: grid
    integer :: n
    integer, allocatable :: cells(:, :)
  end type
contains
  integer function from_pool(i)
    !$acc routine seq
    integer, value :: i
    from_pool = factor(1) * pool(i)
  end function

  subroutine enter(x)
    integer :: x(:)
    !$acc enter data copyin(x)
  end subroutine

  subroutine dummies(shaped, explicit, allocated, missing)
    integer :: shaped(:), explicit(10)
    integer, allocatable :: allocated(:)
    integer, optional :: missing(3)
    !$acc parallel present(shaped) copy(explicit(3:4), allocated, missing)
    shaped(2) = explicit(3) + allocated(-1)
    explicit(4) = lbound(allocated, 1)
    allocated(0) = merge(1, 0, present(missing))
    !$acc end parallel
  end subroutine

  subroutine arguments()
    integer :: a(4), b(10)
    integer, allocatable :: c(:)
    allocate (c(-1:1))
    a = 1; b = 2; c = 3
    call enter(a)
    call dummies(a, b, c)
    if (a(2) /= 1 .or. b(4) /= -1 .or. c(0) /= 0) stop 11
    !$acc exit data copyout(a)
    if (a(2) /= 5 .or. acc_is_present(a) .or. acc_is_present(c)) stop 12
  end subroutine

  subroutine components()
    type(grid) :: g
    integer :: i
    g%n = 3
    allocate (g%cells(2, 3))
    g%cells = 1
    !$acc enter data copyin(g)
    !$acc enter data copyin(g%cells)
    !$acc parallel loop present(g)
    do i = 1, g%n
      g%cells(2, i) = i + size(g%cells)
    end do
    if (g%cells(2, 3) /= 1) stop 21
    !$acc update self(g%cells)
    if (g%cells(2, 3) /= 9) stop 22
    !$acc exit data delete(g%cells)
    if (.not. acc_is_present(g%n, 4) .or. acc_is_present(g%cells)) stop 23
    !$acc exit data copyout(g)
    if (acc_is_present(g%n, 4) .or. g%cells(2, 1) /= 7) stop 24
    !$acc parallel copy(g%cells) async(1)
    g%cells(1, 1) = 4
    !$acc end parallel
    call acc_wait(1)
    if (g%cells(1, 1) /= 4) stop 25
  end subroutine

  subroutine declared()
    integer :: seen
    allocate (pool(5:6))
    pool = 7
    factor = 100
    !$acc enter data copyin(pool)
    pool = 0
    !$acc serial copyout(seen)
    seen = from_pool(6)
    !$acc end serial
    if (seen /= 14) stop 31
    !$acc exit data delete(pool)
  end subroutine

  subroutine routines()
    real(8) :: a(3, 2)
    character(200) :: name
    logical :: is_device
    a = 1
    call acc_copyin(a)
    if (.not. acc_is_present(a, 48) .or. acc_is_present(a, 49_8)) stop 41
    a = 2
    call acc_update_device_async(a(:, 2), 3)
    call acc_wait_all()
    call acc_create(a, 48)
    call acc_copyout_finalize(a)
    if (a(3, 1) /= 1 .or. a(1, 2) /= 2 .or. acc_is_present(a) .or. .not. acc_async_test(3)) stop 42
    call acc_set_device_num(1, acc_device_not_host)
    if (acc_get_device_num(acc_get_device_type()) /= 1) stop 43
    call acc_get_property_string(1, acc_device_not_host, acc_property_name, name)
    if (name == '' .or. name(200:) /= ' ' .or. acc_get_property(1, acc_device_not_host, acc_property_memory) <= 0) stop 44
    !$acc serial copyout(is_device)
    is_device = acc_on_device(acc_device_not_host)
    !$acc end serial
    if (.not. is_device) stop 45
  end subroutine

  ! The module does not declare these.
  subroutine externals()
    integer, external :: acc_get_default_async, acc_wait_any, acc_wait_any_device
    logical, external :: acc_async_test_device, acc_async_test_all_device
    integer :: a(2), b(2)
    a = 7
    call acc_init_device(3, acc_device_not_host)
    call acc_create(b)
    call acc_init_device(2, acc_device_not_host)
    call acc_set_default_async(5)
    call acc_copyin_async(a, acc_async_noval)
    call acc_wait_device_async(5, 6, 2)
    call acc_wait_all_device_async(7, 2)
    call acc_wait_device(7, 2)
    if (acc_get_default_async() /= 5 .or. .not. acc_async_test_device(5, 2)) stop 51
    if (acc_wait_any(2, [acc_async_sync, 6]) /= 2 .or. acc_wait_any_device(1, [acc_async_sync], 3) /= -1) stop 52
    call acc_memcpy_d2d(b(1), a(1), 4, 3, 2)
    call acc_memcpy_d2d_async(b(2), a(2), 4, 3, 2, 6)
    call acc_wait_all_device(2)
    call acc_shutdown_device(2, acc_device_not_host)
    if (acc_is_present(a) .or. .not. acc_async_test_all_device(2)) stop 53
    call acc_set_device_num(3, acc_device_not_host)
    call acc_copyout(b)
    if (any(b /= 7)) stop 54
  end subroutine
end module

program arrays
  call all_cases()
  print '(a)', '5 cases passed'
end program

! Apart from the program, in which GCC would map the module's allocatable before it is allocated.
subroutine all_cases()
  use arrays_cases, only: arguments, components, declared, routines, externals
  call arguments()
  call components()
  call declared()
  call routines()
  call externals()
end subroutine
