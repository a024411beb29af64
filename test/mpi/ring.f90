! Fortran's calls move only their buffers too.
!
! REQUIRES: gfortran, offload-fortran, mpicc.openmpi, mpicc.mpich
! RUN: %on-ranks %s openmpi --ranks 2 --devices cuda --step-bytes 4000
! RUN: %on-ranks %s mpich --ranks 2 --devices cuda --step-bytes 4000
program ring
  use offload
  implicit none
  include 'mpif.h'
  integer, parameter :: n = 200
  real(8), allocatable :: u(:, :), v(:, :)
  real(8) :: total
  integer :: rank, ranks, error, step, steps, i, j, requests(2)
  character(8) :: argument
  call mpi_init(error)
  call mpi_comm_rank(mpi_comm_world, rank, error)
  call mpi_comm_size(mpi_comm_world, ranks, error)
  call get_command_argument(1, argument)
  read (argument, *) steps
  allocate (u(n, 0:n), v(n, 0:n))
  forall (i=1:n, j=0:n) u(i, j) = modulo(i + 3 * j + rank, 11)
  call enter_gpu()
  do step = 1, steps
    call mpi_irecv(u(1, 0), n, mpi_double_precision, modulo(rank - 1, ranks), 0, &
                   mpi_comm_world, requests(1), error)
    call mpi_isend(u(1, n), n, mpi_double_precision, modulo(rank + 1, ranks), 0, &
                   mpi_comm_world, requests(2), error)
    call mpi_waitall(2, requests, mpi_statuses_ignore, error)
    do concurrent(j=1:n, i=1:n)
      v(i, j) = u(i, j) + u(i, j - 1)
    end do
    u(:, 1:) = v(:, 1:)
    total = sum(u(:, 1:))
    call mpi_allreduce(mpi_in_place, total, 1, mpi_double_precision, mpi_sum, mpi_comm_world, error)
  end do
  call exit_gpu()
  if (rank == 0) print '(f16.1)', total
  call mpi_finalize(error)
end program
