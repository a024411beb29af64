// Heat solver on double** grids with separately allocated rows, swapped until
// the largest update is small.
//
// RUN: %differential %s --parallel --at-most bytes_to_device=1070000 \
// RUN:   --at-most bytes_from_device=735000

#include "check.h"
#include <math.h>
#include <offload.h>

static double **new_grid(int rows, int cols) {
  double **g = malloc(rows * sizeof *g);
  for (int i = 0; i < rows; i++)
    g[i] = calloc(cols, sizeof **g);
  return g;
}

static double relax(double **next, double **temp, double **power, int rows,
                    int cols, double loss) {
  double change = 0.0;
  for (int i = 1; i < rows - 1; i++)
    for (int j = 1; j < cols - 1; j++) {
      next[i][j] = (temp[i - 1][j] + temp[i + 1][j] + temp[i][j - 1] +
                    temp[i][j + 1] + power[i][j]) /
                   (4.0 + loss);
      double d = fabs(next[i][j] - temp[i][j]);
      if (d > change)
        change = d;
    }
  return change;
}

int main(void) {
  int rows = opaque(130), cols = opaque(160);
  double **temp = new_grid(rows, cols), **next = new_grid(rows, cols),
         **power = new_grid(rows, cols);
  for (int i = 0; i < rows; i++)
    for (int j = 0; j < cols; j++)
      power[i][j] = 10.0 * random_unit();
  for (int j = 0; j < cols; j++)
    temp[0][j] = next[0][j] = 80.0;

  int sweeps = 0;
  double change;
  enter_gpu();
  do {
    change = relax(next, temp, power, rows, cols, 0.6);
    for (int i = 1; i < rows - 1; i++) { /* insulated sides */
      next[i][0] = next[i][1];
      next[i][cols - 1] = next[i][cols - 2];
    }
    double **t = temp;
    temp = next;
    next = t;
    if (++sweeps % 20 == 0)
      printf("sweep %d\n", sweeps);
  } while (change > 1e-4 && sweeps < 500);
  exit_gpu();

  printf("settled after %d sweeps\n", sweeps);
  for (int i = 0; i < rows; i++)
    check_f64("temp", temp[i], cols);
  return 0;
}
