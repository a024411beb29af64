! Where Fortran leaves a result to the compiler, it is still flang's own.
!
! RUN: %differential %s --launched
program special_values
  use, intrinsic :: ieee_arithmetic
  use offload
  implicit none
  real(8), allocatable :: a(:), nans(:), none(:), huge_ones(:), grown(:)
  real(8) :: r(6)
  integer :: n, i, places(3)
  n = 3000 + command_argument_count()
  a = [(real(modulo(i * 37, 101), 8), i=1, n)]
  allocate (nans(n), source=ieee_value(0d0, ieee_quiet_nan))
  allocate (none(0), huge_ones(n), grown(-3:5))
  huge_ones = 1d200
  a(1) = nans(1)
  call offload_map(huge_ones, int(8 * n, offload_size), offload_to)
  call enter_gpu()
  r(1) = maxval(a)
  r(2) = maxval(nans)
  r(3) = minval(none)
  r(4) = maxval(a, mask=a > 1000)
  r(5) = norm2(huge_ones) / 1d200
  places(1) = maxloc(a, 1)
  places(2) = minloc(nans, 1)
  places(3) = maxloc(none, 1)
  grown = a(2:)
  grown = grown(n - 1:2:-1)
  r(6) = sum(grown * a(3:))
  call exit_gpu()
  call offload_unmap(huge_ones)
  print '(6es14.6)', r
  print *, places, lbound(grown), ubound(grown)
end program
