! Mapping what Fortran describes with descriptors, and module data.
!! cpu-only = "flang has no GPU runtime here"
include 'check.f90'

module on_device
  implicit none
  integer :: calls = 0
  integer, allocatable :: table(:)
  !$omp declare target enter(calls, table)

  type :: mesh
    integer :: step
    integer, allocatable :: cells(:), edges(:, :)
  end type

  type :: series
    integer, allocatable :: kept(:), scratch(:)
  end type
  !$omp declare mapper(kept_only: series :: it) map(tofrom: it%kept) map(to: it%scratch)
contains
  integer function counted_square(value)
    !$omp declare target
    integer, intent(in) :: value
    calls = calls + 1
    counted_square = value * value
  end function

  subroutine double(values)
    integer, intent(inout) :: values(:)
    !$omp target map(values)
    values = 2 * values
    !$omp end target
  end subroutine
end module

program data
  use checks
  use omp_lib
  use on_device
  implicit none
  integer :: i, bounds(2)
  integer, target :: fixed(6)
  integer, allocatable :: line(:), plane(:, :)
  integer, allocatable, target :: cube(:, :, :)
  integer, pointer :: view(:), slice(:, :)
  type(mesh) :: domain
  type(series) :: samples

  fixed = [1, 2, 3, 4, 5, 6]
  line = fixed

  select case (selected_case())
  case ("an_allocatable_has_a_copy_of_its_own")
    !$omp target enter data map(to: line)
    !$omp target
    line(:) = line + 10
    !$omp end target
    call check_equal(line, fixed, 'the host before the update')
    !$omp target update from(line(2:3))
    call check_equal(line, [1, 12, 13, 4, 5, 6], 'the host after it')
    !$omp target exit data map(from: line)
    call check_equal(line, fixed + 10, 'the host at the end')

  case ("an_allocatable_brings_its_latest_bounds")
    do i = 1, 3
      deallocate(line)
      allocate(line(-i:10 * i), source=i)
      !$omp target map(line) map(from: bounds)
      bounds(1) = lbound(line, 1)
      bounds(2) = ubound(line, 1)
      line(10 * i) = 0
      !$omp end target
      call check_equal([bounds, sum(line)], [-i, 10 * i, 11 * i * i], 'the bounds and the sum')
    end do

  !! warning = ["cube", "*wrong elements*"]
  case ("a_section_that_flang_misplaces_gets_a_warning")
    allocate(cube(2, 3, 4), source=1)
    !$omp target enter data map(to: cube(:, :, 3))
    !$omp target exit data map(release: cube(:, :, 3))

  case ("a_pointer_maps_such_a_section")
    allocate(cube(2, 3, 4), source=1)
    slice => cube(:, :, 3)
    !$omp target map(slice)
    slice(:, :) = 2
    !$omp end target
    !$omp target map(cube)
    cube(1, 1, 1) = 5
    !$omp end target
    call check_equal([(sum(cube(:, :, i)), i = 1, 4)], [10, 6, 12, 6], 'the sums of the slices')

  case ("an_unallocated_array_stays_so")
    !$omp target map(plane) map(from: bounds)
    bounds = merge(1, 0, allocated(plane))
    !$omp end target
    call check(bounds(1) == 0 .and. .not. allocated(plane), 'neither side has the array')

  case ("a_section_moves_only_its_elements")
    allocate(plane(3, 3), source=0)
    !$omp target map(from: line(3:4), fixed(5:), plane(:, 2))
    line(3:4) = 0
    fixed(5:) = 0
    plane(:, 2) = 7
    !$omp end target
    call check_equal(line, [1, 2, 0, 0, 5, 6], 'an allocatable')
    call check_equal(fixed, [1, 2, 3, 4, 0, 0], 'an array of fixed size')
    call check_equal([plane], [0, 0, 0, 7, 7, 7, 0, 0, 0], 'a column')

  case ("a_pointer_follows_its_target")
    !$omp target data map(fixed)
    do i = 1, 4, 3
      view => fixed(i:i + 1)
      !$omp target map(view)
      view = -view
      !$omp end target
    end do
    call check_equal(view, [4, 5], 'the host, while the target is mapped')
    !$omp end target data
    call check_equal(fixed, [-1, -2, 3, -4, -5, 6], 'the target')
    call check(associated(view, fixed(4:5)), 'the pointer keeps its host target')

  case ("a_dummy_argument_finds_the_mapped_array")
    !$omp target data map(line)
    call double(line)
    call double(line(5:6))
    call check_equal(line, fixed, 'the host, while the array is mapped')
    !$omp end target data
    call check_equal(line, [2, 4, 6, 8, 20, 24], 'the array')

  case ("a_derived_type_brings_its_allocatable_parts")
    domain = mesh(3, fixed, reshape(fixed, [2, 3]))
    !$omp target map(domain%step, domain%cells) map(to: domain%edges)
    domain%cells(:) = domain%cells + domain%step * domain%edges(2, 3)
    domain%edges(:, :) = 0
    !$omp end target
    call check_equal([domain%cells, domain%edges], [fixed + 18, fixed], 'parts that are listed')
    !$omp target map(domain)
    domain%step = size(domain%edges)
    domain%edges(1, 1) = domain%cells(1)
    !$omp end target
    call check_equal([domain%step, domain%edges(1, 1)], [6, 19], 'the whole object')

  case ("a_mapper_chooses_the_parts")
    samples = series(fixed, fixed)
    !$omp target map(mapper(kept_only), tofrom: samples)
    samples%kept(2) = samples%scratch(6)
    samples%scratch(1) = 0
    !$omp end target
    call check_equal([samples%kept, samples%scratch], [1, 6, 3, 4, 5, 6, fixed], 'both parts')

  case ("module_data_lives_on_the_device")
    !$omp target map(fixed)
    do i = 1, 6
      fixed(i) = counted_square(fixed(i))
    end do
    !$omp end target
    call check_equal([fixed, calls], [1, 4, 9, 16, 25, 36, 0], 'the squares and the count on the host')
    !$omp target update from(calls)
    call check_equal([calls], [6], 'the count on the device')

  case ("a_module_allocatable_gets_its_data")
    table = fixed
    !$omp target enter data map(always, to: table)
    table(:) = 0
    !$omp target map(from: bounds)
    bounds(1) = size(table)
    bounds(2) = table(6)
    !$omp end target
    call check_equal(bounds, [6, 6], 'the size and the last element')

  case ("a_data_region_ends_on_the_device_where_it_began")
    call omp_set_default_device(1)
    !$omp target data map(fixed)
    !$omp target
    fixed = 0
    !$omp end target
    call omp_set_default_device(2)
    do i = 1, 100
      !$omp target enter data map(to: line)
    end do
    !$omp end target data
    call check(all(fixed == 0), 'the data came back')

  !! needs.devices = 3
  case ("exit_data_uses_the_default_device_of_the_moment")
    do i = 1, 2
      call omp_set_default_device(i)
      !$omp target enter data map(to: fixed)
      !$omp target
      fixed = i
      !$omp end target
    end do
    call omp_set_default_device(1)
    !$omp target exit data map(from: fixed)
    call check(all(fixed == 1), 'the data came from device 1')

  !! status = 1
  !! error = ["line(2:3)", "is not present", "device 0"]
  case ("a_mistake_in_a_data_construct_is_named")
    !$omp target enter data map(present, to: line(2:3)) ! reported here

  !! status = 1
  !! error = ["line(1:6)", "line(1:2)", "24 bytes", "device 0"]
  case ("a_mistake_in_a_region_is_named")
    !$omp target enter data map(to: line(1:2))
    !$omp target map(line(1:6)) ! reported here
    line(6) = 0
    !$omp end target

  case default
    call check(.false., 'the case exists')
  end select
end program
