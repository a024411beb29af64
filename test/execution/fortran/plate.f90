! Assumed-shape and allocatable arrays, array syntax, and a convergence test.
!
! RUN: %differential %s --parallel --at-most bytes_to_device=1500000
module solver
  implicit none
contains
  subroutine sweep(old, new)
    real(8), intent(in) :: old(0:, 0:)
    real(8), intent(inout) :: new(0:, 0:)
    integer :: i, j
    do concurrent (j = 1:ubound(old, 2) - 1, i = 1:ubound(old, 1) - 1)
      new(i, j) = (old(i - 1, j) + old(i + 1, j) + old(i, j - 1) + old(i, j + 1)) / 4
    end do
  end subroutine
end module

program plate
  use offload
  use solver
  implicit none
  real(8), allocatable :: u(:, :), v(:, :)
  real(8) :: change
  integer :: n, step
  n = 200 + command_argument_count()
  allocate (u(0:n + 1, 0:n + 1), source=0d0)
  u(:, 0) = 1
  v = u
  call enter_gpu()
  do step = 1, 40
    call sweep(u, v)
    change = maxval(abs(v - u))
    u = v
    if (change < 1d-2) exit
  end do
  call exit_gpu()
  print '(i0, 2es14.6)', step, change, sum(u)
end program
