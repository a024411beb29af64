// The serial loop is outermost but can move inside: one launch, not one a step.
//
// RUN: %differential %s --parallel --at-most launches=3

#include <offload.h>

#include "check.h"

void integrate(int steps, int n, double *position, double *velocity) {
  enter_gpu();
  for (int t = 0; t < steps; ++t)
    for (int i = 0; i < n; ++i) {
      velocity[i] -= 0.01 * position[i];
      position[i] += 0.01 * velocity[i];
    }
  exit_gpu();
}

int main(void) {
  int n = opaque(9000);
  double *position = random_f64(n), *velocity = random_f64(n);
  integrate(opaque(300), n, position, velocity);
  check_f64("position", position, n);
  check_f64("velocity", velocity, n);
}
