// A window lets another rank change memory across a mere barrier, and a user's
// operation reads an array that no argument names.
//
// REQUIRES: mpicc.openmpi
// RUN: %on-ranks %s openmpi --ranks 2 --devices cuda

#include <mpi.h>
#include <offload.h>
#include <stdio.h>

enum { N = 4000 };
static int weights[N];

static void weigh(void *in, void *inout, int *count, MPI_Datatype *type) {
  *(int *)inout += *(int *)in + weights[N - 1];
}

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, *shared, total = 0;
  MPI_Comm_rank(MPI_COMM_WORLD, &rank);
  MPI_Win window;
  MPI_Win_allocate(N * sizeof *shared, sizeof *shared, MPI_INFO_NULL,
                   MPI_COMM_WORLD, &shared, &window);
  MPI_Op operation;
  MPI_Op_create(weigh, 1, &operation);
  enter_gpu();
  for (int i = 0; i < N; ++i)
    shared[i] = weights[i] = i;
  MPI_Barrier(MPI_COMM_WORLD);
  if (rank == 1) {
    MPI_Win_lock(MPI_LOCK_EXCLUSIVE, 0, 0, window);
    MPI_Put(weights, 100, MPI_INT, 0, 500, 100, MPI_INT, window);
    MPI_Win_unlock(0, window);
  }
  MPI_Barrier(MPI_COMM_WORLD);
  int own = 0;
  for (int i = 0; i < N; ++i)
    own += shared[i], weights[i] *= 2;
  MPI_Allreduce(&own, &total, 1, MPI_INT, operation, MPI_COMM_WORLD);
  exit_gpu();
  if (!rank)
    printf("%d\n", total);
  MPI_Win_free(&window);
  MPI_Finalize();
}
