// The quotient is the same in every iteration, but the program guards it, and
// traps on a division by zero. At -O2, LLVM hoists the division itself.
//
// RUN: %differential %s --launched --serial floating-point-mode --levels 0 \
// RUN:   --flags=-D_GNU_SOURCE

#include "check.h"
#include <fenv.h>
#include <offload.h>

__attribute__((noinline)) static void scale(double *x, const int *wanted, int n,
                                            double by) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    if (wanted[i])
      x[i] *= 1 / by;
  exit_gpu();
}

int main(void) {
  int n = opaque(5000);
  double *x = random_f64(n);
  int *some = random_ints(n, 2), *none = random_ints(n, 1);
  scale(x, some, n, opaque(4));
  feenableexcept(FE_DIVBYZERO);
  scale(x, none, n, opaque(0));
  fedisableexcept(FE_DIVBYZERO);
  check_f64("x", x, n);
}
