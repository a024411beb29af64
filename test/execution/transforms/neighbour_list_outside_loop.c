// A helper appends each cell's neighbours to a small list, which is declared
// before the loop and reused by all cells.
//
// RUN: %differential %s --parallel --at-most launches=10

#include "check.h"
#include <offload.h>

static int neighbours_of(int cell, int side, int *list) {
  int found = 0;
  for (int dy = -1; dy <= 1; dy++)
    for (int dx = -1; dx <= 1; dx++) {
      int x = cell % side + dx, y = cell / side + dy;
      if (x >= 0 && x < side && y >= 0 && y < side)
        list[found++] = y * side + x;
    }
  return found;
}

int main(void) {
  int side = opaque(50), list[9];
  double *mass = random_f64(side * side),
         *mean = calloc(side * side, sizeof *mean);

  enter_gpu();
  for (int cell = 0; cell < side * side; cell++) {
    int found = neighbours_of(cell, side, list);
    double sum = 0;
    for (int k = 0; k < found; k++)
      sum += mass[list[k]];
    mean[cell] = sum / found;
  }
  exit_gpu();

  check_f64("mean", mean, side * side);
  double corner = mean[0] * 4 - mass[0] - mass[1] - mass[side] - mass[side + 1];
  return corner * corner > 1e-20;
}
