// A host loop updates one row after another, upwards or downwards. The rows come
// and go in few copies, and a host store ahead of the loop is not lost.
//
// REQUIRES: gpusim
// RUN: %offload-cc -O2 %s -o %t
// RUN: %on-gpusim %t
// RUN: %check-profile %t.profile.json --at-least kernels.launches=1000 --at-most totals.uploads.count=200 --at-most totals.allocations.count=30

#include <offload.h>
#include <stdlib.h>

enum { ROWS = 600, WIDTH = 700 };

__attribute__((noinline)) static int sweep(int first, int step) {
  int (*grid)[WIDTH] = malloc(ROWS * sizeof *grid);
  for (int k = 0; k < ROWS; ++k)
    for (int j = 0; j < WIDTH; ++j)
      grid[k][j] = k + j;
  enter_gpu();
  for (int done = 0, k = first; done < ROWS; ++done, k += step) {
    if (done == 300 || rand() < 0)
      grid[k + 5 * step][3] = 1000;
    for (int j = 0; j < WIDTH - 20; ++j)
      grid[k][j] = 2 * grid[k][j] + 1;
  }
  exit_gpu();
  int wrong = 0;
  for (int k = 0; k < ROWS; ++k)
    for (int j = 0; j < WIDTH; ++j) {
      int old = k == first + 305 * step && j == 3 ? 1000 : k + j;
      wrong += grid[k][j] != (j < WIDTH - 20 ? 2 * old + 1 : old);
    }
  return wrong;
}

int main(void) { return sweep(0, 1) || sweep(ROWS - 1, -1); }
