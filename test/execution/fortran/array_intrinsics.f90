! Each intrinsic runs where the data is, at every level, and equals flang's own.
! The values are whole numbers, so no order of summation changes a digit.
!
! RUN: %differential %s --parallel --at-most bytes_to_device=90000 --devices=cpu,cuda \
! RUN:   --plugin-flags='-mllvm -offload-targets=cpu,ptx'
module shapes
  implicit none
contains
  subroutine scale_row(row, n)
    integer, intent(in) :: n
    real(8), intent(inout) :: row(n)
    row = 2 * row
  end subroutine

  integer function peak(v)
    real(4), intent(in) :: v(:)
    peak = maxloc(v, 1)
  end function
end module

program array_intrinsics
  use offload
  use shapes
  implicit none
  real(8), allocatable :: a(:, :), b(:, :), c(:, :), rows(:), copy(:, :)
  real(4), allocatable :: v(:)
  integer, allocatable :: k(:)
  real(8) :: r(9)
  integer :: n, m, i, j, place(2), counts(4)
  logical :: flags(2)
  n = 70 + command_argument_count()
  m = n + 3
  allocate (a(n, m), v(n * m), k(n * m))
  forall (i=1:n, j=1:m) a(i, j) = modulo(i * 7 + j * j, 23) - 9
  a(13, 17) = 40
  v = real(reshape(a, [n * m]))
  k = int(v)
  call enter_gpu()
  b = transpose(a)
  c = matmul(a, b)
  r(1) = sum(c)
  r(2) = minval(c, mask=c > 0)
  b = cshift(a, -2, 2) - eoshift(a, 3, 1d0, 1) ! b takes another shape
  r(3) = sum(b * a)
  rows = sum(b, 2)
  r(4) = dot_product(rows, a(:, 2))
  a(2:n, :) = a(1:n - 1, :) ! the two sides overlap
  call scale_row(a(5, :), m) ! packed, and copied back
  allocate (copy, source=a)
  r(5) = sum(copy(1:n:2, m:1:-3) * 3)
  r(6) = maxval(a)
  r(7) = norm2(rows)
  r(8) = sum(spread(rows, 2, m) * a)
  r(9) = sum(maxval(a, 1))
  place = maxloc(a)
  counts(1) = count(a > 0)
  counts(2) = peak(v)
  counts(3) = sum(k)
  counts(4) = dot_product(k, cshift(k, 5))
  flags(1) = any(a > 39)
  flags(2) = all(a > -9)
  call exit_gpu()
  print '(9f16.4)', r
  print *, place, counts, flags, shape(b), lbound(copy)
end program
