! Teams, threads, loops and reductions. OMP_NUM_THREADS stands in for the number of cores.
!! cpu-only = "flang has no GPU runtime here"
include 'check.f90'

program teams
  use checks
  use omp_lib
  implicit none
  integer :: i, j, total, seen(8), visits(1000), grid(7, 13)

  total = 0
  seen = -1
  visits = 0
  grid = 0

  select case (selected_case())
  !! env.OMP_NUM_THREADS = "4"
  case ("a_plain_region_runs_once_on_an_initial_thread")
    !$omp target map(total, seen)
    !$omp atomic
    total = total + 1
    seen(1) = omp_get_num_teams()
    seen(2) = omp_get_team_num()
    seen(3) = omp_get_num_threads()
    seen(4) = omp_get_level()
    !$omp end target
    call check_equal([total, seen(1:4)], [1, 1, 0, 1, 0], 'runs, teams, team, threads, level')

  case ("a_region_knows_its_device")
    do i = 0, omp_get_num_devices() - 1
      !$omp target teams distribute parallel do device(i) num_teams(2) num_threads(2) map(seen)
      do j = 1, 8
        seen(j) = merge(-1, omp_get_device_num(), omp_is_initial_device())
      end do
      call check_equal(seen, spread(i, 1, 8), 'device numbers')
    end do
    call check(omp_is_initial_device(), 'the host is the initial device')

  ! Teams that took turns would wait for ever.
  !! env.OMP_NUM_THREADS = "3"
  case ("teams_run_at_the_same_time")
    !$omp target teams num_teams(3) map(total, seen)
    block
      integer :: arrived
      !$omp atomic
      total = total + 1
      do
        !$omp atomic read
        arrived = total
        if (arrived == 3) exit
      end do
      seen(omp_get_team_num() + 1) = arrived
    end block
    !$omp end target teams
    call check_equal(seen(1:4), [3, 3, 3, -1], 'teams that each team met')

  !! env.OMP_NUM_THREADS = "2"
  case ("there_can_be_more_teams_than_cores")
    !$omp target teams num_teams(7) map(seen)
    seen(omp_get_team_num() + 1) = 100 * omp_get_num_teams() + 10 * omp_get_num_threads() + omp_get_thread_num()
    !$omp end target teams
    call check_equal(seen, [spread(710, 1, 7), -1], 'teams, threads and thread, as digits')
    call check_equal([omp_get_num_teams(), omp_get_team_num(), omp_get_max_threads()], [1, 0, 2], 'the host')

  !! env.OMP_NUM_THREADS = "6"
  case ("the_default_is_one_thread_per_core")
    !$omp target teams distribute parallel do map(seen)
    do i = 1, 8
      seen(i) = omp_get_num_teams() * omp_get_num_threads()
    end do
    call check_equal(seen, spread(6, 1, 8), 'threads in an open league')
    !$omp target teams distribute parallel do num_teams(2) map(seen)
    do i = 1, 8
      seen(i) = omp_get_num_threads()
    end do
    call check_equal(seen, spread(3, 1, 8), 'threads in each of two teams')

  !! env = { OMP_NUM_THREADS = "8", OMP_NUM_TEAMS = "3", OMP_TEAMS_THREAD_LIMIT = "1" }
  case ("the_environment_sets_the_defaults")
    !$omp target teams distribute parallel do map(seen)
    do i = 1, 8
      seen(i) = 10 * omp_get_num_teams() + omp_get_num_threads()
    end do
    call check_equal(seen, spread(31, 1, 8), 'teams and threads, as digits')

  !! env.OMP_NUM_THREADS = "2"
  case ("num_threads_can_exceed_the_cores")
    !$omp target teams distribute parallel do num_teams(2) num_threads(4) map(seen)
    do i = 1, 8
      seen(i) = 10 * omp_get_team_num() + omp_get_thread_num()
    end do
    call check_equal(seen, [0, 1, 2, 3, 10, 11, 12, 13], 'team and thread, as digits')

  !! env = { OMP_NUM_THREADS = "16", OMP_MAX_ACTIVE_LEVELS = "2" }
  case ("thread_limit_bounds_each_team")
    !$omp target teams distribute parallel do num_teams(2) thread_limit(3) map(seen)
    do i = 1, 8
      seen(i) = 10 * omp_get_thread_limit() + omp_get_num_threads()
    end do
    call check_equal(seen, spread(33, 1, 8), 'limit and threads, as digits')
    !$omp target thread_limit(6) map(total)
    !$omp parallel
    !$omp parallel num_threads(5)
    !$omp atomic
    total = total + 1
    !$omp end parallel
    !$omp end parallel
    !$omp end target
    call check_equal([total], [6], 'threads of nested regions')

  case ("a_false_if_gives_one_thread")
    !$omp target teams distribute parallel do num_teams(2) num_threads(3) if(parallel: total > 0) map(seen)
    do i = 1, 8
      seen(i) = omp_get_num_threads()
    end do
    call check_equal(seen, spread(1, 1, 8), 'threads')

  !! env.OMP_NUM_THREADS = "2"
  case ("the_league_is_no_level_of_nesting")
    !$omp target teams num_teams(2) map(seen)
    if (omp_get_team_num() == 1) then
      !$omp parallel num_threads(3)
      if (omp_get_thread_num() == 2) then
        seen(1) = omp_get_level()
        seen(2) = omp_get_active_level()
        seen(3) = omp_get_team_size(1)
        seen(4) = omp_get_ancestor_thread_num(1)
        seen(5) = omp_get_team_size(0)
        seen(6) = omp_get_team_size(2)
      end if
      !$omp end parallel
      !$omp parallel num_threads(1)
      seen(7) = merge(1, 0, omp_in_parallel())
      seen(8) = omp_get_level()
      !$omp end parallel
    end if
    !$omp end target teams
    call check_equal(seen, [1, 1, 3, 2, 1, -1, 0, 1], 'answers')

  !! env.OMP_NUM_THREADS = "2"
  case ("a_task_knows_its_team")
    !$omp target teams num_teams(4) map(seen)
    !$omp parallel num_threads(2)
    !$omp task
    !$omp atomic
    seen(omp_get_team_num() + 1) = seen(omp_get_team_num() + 1) + 2
    !$omp end task
    !$omp end parallel
    !$omp end target teams
    call check_equal(seen(1:5), [3, 3, 3, 3, -1], 'twice the tasks of each team, less one')

  case ("loops_visit_each_iteration_once")
    !$omp target teams distribute parallel do collapse(2) num_teams(4) num_threads(3) map(grid)
    do j = 1, 13
      do i = 1, 7
        grid(i, j) = grid(i, j) + i + 7 * (j - 1)
      end do
    end do
    call check_equal([grid], [(i, i = 1, 91)], 'a collapsed loop')
    block
      integer(8) :: long
      !$omp target teams distribute num_teams(7) map(visits)
      do long = 1000, 1, -3
        visits(long) = visits(long) + 1
      end do
    end block
    call check_equal(visits, [(merge(1, 0, mod(i, 3) == 1), i = 1, 1000)], 'a long index that steps down')
    !$omp target teams distribute parallel do map(seen)
    do i = 1, total
      seen(1) = 0
    end do
    call check(seen(1) == -1, 'an empty loop does not run')

  case ("a_loop_ends_with_a_barrier")
    !$omp target parallel num_threads(4) map(visits, total)
    !$omp do
    do i = 1, 1000
      visits(i) = i
    end do
    !$omp do reduction(+: total)
    do i = 1, 1000
      total = total + visits(1001 - i)
    end do
    !$omp end target parallel
    call check_equal([total], [500500], 'the sum')

  !! env.OMP_NUM_THREADS = "4"
  case ("reductions_span_the_teams")
    ! Many teams with little work and a long result, so that their updates meet.
    !$omp target teams distribute num_teams(20000) reduction(+: visits)
    do i = 1, 20000
      visits = visits + 1
    end do
    call check(all(visits == 20000), 'each team adds to the array')
    ! libomp combines a few threads under a lock, and more in a tree.
    do j = 1, 9, 4
      total = 5
      block
        integer :: highest
        highest = 0
        !$omp target teams distribute parallel do num_teams(5) num_threads(j) reduction(+: total) &
        !$omp reduction(max: highest)
        do i = 1, 1000
          total = total + i
          highest = max(highest, i)
        end do
        call check_equal([total, highest], [500505, 1000], 'the sum and the maximum')
      end block
    end do

  case ("nowait_regions_keep_their_dependences")
    visits = 1
    do j = 1, 5
      !$omp target teams distribute parallel do num_teams(3) num_threads(2) nowait depend(inout: visits) map(visits)
      do i = 1, 1000
        visits(i) = 2 * visits(i) + omp_get_num_threads()
      end do
      !$omp task depend(inout: visits) shared(visits)
      visits = visits - 1
      !$omp end task
    end do
    !$omp taskwait
    call check(all(visits == 63), 'each step follows the one before')

  !! env.OMP_NUM_THREADS = "2"
  case ("host_threads_start_leagues_of_their_own")
    !$omp parallel do num_threads(4) private(total)
    do j = 1, 8
      total = 0
      !$omp target teams distribute parallel do num_teams(3) num_threads(2) reduction(+: total)
      do i = 1, 100
        total = total + i * omp_get_num_teams() * omp_get_num_threads()
      end do
      seen(j) = total
    end do
    call check_equal(seen, spread(6 * 5050, 1, 8), 'the sums')

  case ("a_region_is_outside_the_parallel_region_that_starts_it")
    !$omp parallel do num_threads(2)
    do j = 1, 8
      !$omp target parallel num_threads(3) map(seen(j:j))
      if (omp_get_thread_num() == 0) seen(j) = 10 * omp_get_level() + omp_get_num_threads()
      !$omp end target parallel
    end do
    call check_equal(seen, spread(13, 1, 8), 'level and threads, as digits')

  case default
    call check(.false., 'the case exists')
  end select
end program
