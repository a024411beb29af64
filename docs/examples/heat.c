// The steady temperature of a plate with one hot edge, by Jacobi iteration.
//
//   offload-cc -O3 heat.c -o heat -lm && ./heat [SIDE]

#include <math.h>
#include <offload.h>
#include <stdio.h>
#include <stdlib.h>

// Averages each inner cell with its neighbours, and returns the largest change.
static double sweep(int n, const double *old, double *next) {
  double change = 0;
  for (int i = 1; i < n - 1; ++i)
    for (int j = 1; j < n - 1; ++j) {
      double here = old[i * n + j];
      double mean = (here + old[(i - 1) * n + j] + old[(i + 1) * n + j] +
                     old[i * n + j - 1] + old[i * n + j + 1]) *
                    0.2;
      if (fabs(mean - here) > change)
        change = fabs(mean - here);
      next[i * n + j] = mean;
    }
  return change;
}

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 512;
  if (n < 3 || n > 20000) {
    fprintf(stderr, "usage: %s [SIDE], from 3 to 20000\n", argv[0]);
    return 2;
  }
  double *plate = calloc(n * n, sizeof *plate);
  double *spare = calloc(n * n, sizeof *spare);
  if (!plate || !spare)
    return 1;
  int steps = 0;

  enter_gpu();
  for (int i = 0; i < n * n; ++i)
    plate[i] = spare[i] = i < n ? 100 : 20 + rand() % 10;
  for (double change = 1; change > 0.02; ++steps) {
    change = sweep(n, plate, spare);
    double *newest = spare;
    spare = plate;
    plate = newest;
    if (steps % 400 == 0)
      printf("step %d: %.2f near the edge\n", steps, plate[n + n / 2]);
  }
  exit_gpu();

  printf("settled after %d steps\n", steps);
  free(plate);
  free(spare);
}
