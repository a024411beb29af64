! Array intrinsics, `where`, and a derived type.
!
! RUN: %differential %s --parallel --at-most bytes_from_device=730000
program intrinsics
  use offload
  implicit none
  type state
    real(8), allocatable :: weights(:, :), x(:), y(:)
  end type
  type(state) :: s
  real(8) :: norm
  integer :: n, i, j, active
  n = 300 + command_argument_count()
  allocate (s%weights(n, n), s%x(n), s%y(n))
  s%x = [(sin(real(i, 8)), i=1, n)]
  forall (i=1:n, j=1:n) s%weights(i, j) = cos(real(i * j, 8))
  call enter_gpu()
  s%weights = matmul(s%weights, transpose(s%weights))
  s%y = matmul(s%weights, s%x)
  where (s%y < 0) s%y = 0
  active = count(s%y > 0)
  norm = dot_product(s%y, s%y)
  call exit_gpu()
  print '(i0, es14.6)', active, norm
end program
