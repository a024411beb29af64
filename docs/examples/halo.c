// Heat on a plate that is cut into blocks, one for each rank.
#include <mpi.h>
#include <offload.h>
#include <stdio.h>
#include <stdlib.h>

enum { Side = 240, Steps = 20 };

int main(int argc, char **argv) {
  MPI_Init(&argc, &argv);
  int ranks, rank, dims[2] = {0, 0}, place[2], up, down, left, right;
  MPI_Comm grid;
  MPI_Comm_size(MPI_COMM_WORLD, &ranks);
  MPI_Dims_create(ranks, 2, dims);
  MPI_Cart_create(MPI_COMM_WORLD, 2, dims, (int[]){1, 1}, 0, &grid);
  MPI_Comm_rank(grid, &rank);
  MPI_Cart_coords(grid, rank, 2, place);
  MPI_Cart_shift(grid, 0, 1, &up, &down);
  MPI_Cart_shift(grid, 1, 1, &left, &right);

  int h = Side / dims[0], w = Side / dims[1], row = w + 2;
  int steps = argc > 1 ? atoi(argv[1]) : Steps;
  double *u = calloc((h + 2) * row, sizeof *u),
         *v = calloc((h + 2) * row, sizeof *v);
  double *out = calloc(2 * h, sizeof *out), *in = calloc(2 * h, sizeof *in);
  for (int y = 0; y < h; ++y)
    for (int x = 0; x < w; ++x)
      u[(y + 1) * row + x + 1] =
          ((place[0] * h + y) * 7 + (place[1] * w + x) * 3) % 41;

  double energy = 0;
  enter_gpu();
  for (int step = 0; step < steps; ++step) {
    MPI_Request pending[4];
    MPI_Irecv(in, h, MPI_DOUBLE, left, 0, grid, &pending[0]);
    MPI_Irecv(in + h, h, MPI_DOUBLE, right, 1, grid, &pending[1]);
    for (int y = 0; y < h; ++y) {
      out[y] = u[(y + 1) * row + 1];
      out[h + y] = u[(y + 1) * row + w];
    }
    MPI_Isend(out, h, MPI_DOUBLE, left, 1, grid, &pending[2]);
    MPI_Isend(out + h, h, MPI_DOUBLE, right, 0, grid, &pending[3]);
    MPI_Sendrecv(u + row + 1, w, MPI_DOUBLE, up, 2, u + (h + 1) * row + 1, w,
                 MPI_DOUBLE, down, 2, grid, MPI_STATUS_IGNORE);
    MPI_Sendrecv(u + h * row + 1, w, MPI_DOUBLE, down, 3, u + 1, w, MPI_DOUBLE,
                 up, 3, grid, MPI_STATUS_IGNORE);
    MPI_Waitall(4, pending, MPI_STATUSES_IGNORE);
    for (int y = 0; y < h; ++y) {
      u[(y + 1) * row] = in[y];
      u[(y + 1) * row + w + 1] = in[h + y];
    }

    double own = 0;
    for (int y = 1; y <= h; ++y)
      for (int x = 1; x <= w; ++x) {
        int i = y * row + x;
        v[i] = (u[i - 1] + u[i + 1] + u[i - row] + u[i + row]) / 4;
        own += v[i] * v[i];
      }
    MPI_Allreduce(&own, &energy, 1, MPI_DOUBLE, MPI_SUM, grid);
    double *old = u;
    u = v;
    v = old;
  }
  exit_gpu();

  if (rank == 0)
    printf("energy %.2f\n", energy);
  MPI_Finalize();
}
