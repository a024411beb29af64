// A Richardson iteration whose vector operations live in vectors.c, as in most real solvers.
//
// RUN: %differential %s --parallel \
// RUN:   --at-most bytes_to_device=1400000 \
// RUN:   --at-most bytes_from_device=1000000 \
// RUN:   --plugin-flags=-flto \
// RUN:   --also %S/Inputs/kernels_in_other_file/vectors.c

#include "Inputs/kernels_in_other_file/vectors.h"
#include "check.h"
#include <offload.h>

int main(void) {
  int n = opaque(40000);
  double *rhs = random_f64(n), *x = calloc(n, sizeof *x),
         *defect = calloc(n, sizeof *defect), size = 0;

  enter_gpu();
  for (int sweep = 0; sweep < 30; sweep++) {
    defect_of(n, x, rhs, defect);
    add_scaled(n, 0.2, defect, x);
    size = squared_length(n, defect);
  }
  exit_gpu();

  check_f64("x", x, n);
  check_f64("size", &size, 1);
  return !(size < 1e-3);
}
