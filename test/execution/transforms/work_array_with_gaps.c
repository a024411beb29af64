// Coarsens each row of a grid through one work row. It is filled at every other
// place, and read only there.
//
// RUN: %differential %s --parallel --at-most launches=10

#include "check.h"
#include <offload.h>

static void coarsen(int rows, int width, int shift, const double *fine,
                    double *coarse) {
  double pair[1024];
  for (int y = 0; y < rows; y++) {
    for (int x = 1; x < width; x++)
      pair[2 * x - shift] = fine[2 * y * 2 * width + 2 * x - shift] +
                            fine[(2 * y + 1) * 2 * width + 2 * x - shift];
    for (int x = 1; x < width - 1; x++)
      coarse[y * width + x] =
          (pair[2 * x - shift] + pair[2 * x - shift + 2]) / 4;
  }
}

int main(void) {
  int rows = opaque(300), width = opaque(200);
  double *fine = random_f64((size_t)4 * rows * width),
         *coarse = calloc(rows * width, sizeof *coarse);

  enter_gpu();
  coarsen(rows, width, opaque(1), fine, coarse);
  exit_gpu();

  check_f64("coarse", coarse, rows * width);
  return !(coarse[5] > 0 && coarse[5] < 1);
}
