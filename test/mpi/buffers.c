// Each call sees what kernels wrote, and kernels see what it received, while a
// large array stays on the device.
//
// REQUIRES: mpicc.openmpi, mpicc.mpich
// RUN: %on-ranks %s openmpi --ranks 3 --devices cuda --step-bytes 100000
// RUN: %on-ranks %s mpich --ranks 2 --devices cuda --step-bytes 100000

#include <mpi.h>
#include <offload.h>
#include <stdio.h>
#include <stdlib.h>

enum { N = 100000, M = 256 };

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int rank, ranks, steps = atoi(argv[1]), counts[4], starts[4];
  MPI_Comm all = MPI_COMM_WORLD;
  MPI_Comm_rank(all, &rank);
  MPI_Comm_size(all, &ranks);
  for (int r = 0; r < ranks; ++r)
    counts[r] = M / 2, starts[r] = r * M;
  MPI_Datatype every_other;
  MPI_Type_vector(M, 1, 2, MPI_INT, &every_other);
  MPI_Type_commit(&every_other);
  int *big = calloc(N, sizeof *big), *a = calloc(4 * M, sizeof *a);
  int *b = calloc(4 * M, sizeof *b), *c = calloc(2 * M, sizeof *c);
  int next = (rank + 1) % ranks, previous = (rank + ranks - 1) % ranks;
  MPI_Request requests[3] = {MPI_REQUEST_NULL, MPI_REQUEST_NULL,
                             MPI_REQUEST_NULL};
  enter_gpu();
  for (int step = 0; step < steps; ++step) {
    // Kernels use the gaps of a pending buffer, before its data is sent.
    MPI_Irecv(c, 1, every_other, previous, 0, all, &requests[0]);
    for (int i = 0; i < M; ++i)
      c[2 * i + 1] += i + step;
    for (int i = 0; i < 4 * M; ++i)
      a[i] = (big[i] + b[i] + i * rank) % 1000;
    MPI_Barrier(all);
    MPI_Isend(a, M, MPI_INT, next, 0, all, &requests[1]);
    MPI_Waitall(3, requests, MPI_STATUSES_IGNORE);
    for (int i = 0; i < 2 * M; ++i)
      a[i] += c[i];
    MPI_Alltoall(a, M, MPI_INT, b, M, MPI_INT, all);
    for (int i = 0; i < 4 * M; ++i)
      b[i] += a[i] % 7;
    MPI_Allreduce(MPI_IN_PLACE, b, M, MPI_INT, MPI_MAX, all);
    MPI_Gatherv(b + M, M / 2, MPI_INT, a, counts, starts,
                rank ? MPI_DATATYPE_NULL : MPI_INT, 0, all);
    for (int i = 0; i < 4 * M; ++i)
      a[i] += b[i] % 5;
    MPI_Bcast(a, 3 * M, MPI_INT, 0, all);
    for (int i = 0; i < N; ++i)
      big[i] = (big[i] + a[i % (4 * M)]) % 1000;
    (void)MPI_Wtime();
  }
  exit_gpu();
  long own = 0, total = 0;
  for (int i = 0; i < N; ++i)
    own += big[i] * (i % 13 + rank);
  MPI_Reduce(&own, &total, 1, MPI_LONG, MPI_SUM, 0, all);
  if (!rank)
    printf("%ld\n", total);
  MPI_Finalize();
}
