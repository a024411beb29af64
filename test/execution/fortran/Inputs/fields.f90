module fields
  implicit none
  type grid
    real(8), allocatable :: heat(:, :)
    integer :: n
  end type
  real(8), allocatable :: source(:, :)
  real(8) :: rate = 0.125d0
contains
  subroutine advance(g)
    type(grid), intent(inout) :: g
    real(8) :: change(2:g%n - 1, 2:g%n - 1)
    real(8), allocatable :: edge(:)
    integer :: i, j
    do j = 2, g%n - 1
      do i = 2, g%n - 1
        change(i, j) = g%heat(i - 1, j) + g%heat(i + 1, j) + g%heat(i, j - 1) + g%heat(i, j + 1) &
                       - 4 * g%heat(i, j) + source(i, j)
      end do
    end do
    g%heat(2:g%n - 1, 2:g%n - 1) = g%heat(2:g%n - 1, 2:g%n - 1) + rate * change
    allocate (edge(g%n))
    edge = g%heat(2, :)
    g%heat(1, :) = edge
    where (g%heat > 3) g%heat = 3
    forall (i=1:g%n:2) source(i, i) = source(i, i) / 2
  end subroutine
end module
