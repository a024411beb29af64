// Neighbouring loops over one range share a kernel, so each array crosses device memory once.
//
// RUN: %differential %s --parallel --at-most launches=2

#include <math.h>
#include <offload.h>

#include "check.h"

double step(int n, double *x, double *v, double *force, double dt) {
  double energy = 0;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    force[i] = -sin(x[i]);
  for (int i = 0; i < n; ++i)
    v[i] += dt * force[i];
  for (int i = 0; i < n; ++i)
    x[i] += dt * v[i];
  for (int i = 0; i < n; ++i)
    energy += v[i] * v[i];
  exit_gpu();
  return energy;
}

int main(void) {
  int n = opaque(60000);
  double *x = random_f64(n),
         energy = step(n, x, random_f64(n), random_f64(n), 0.01);
  check_f64("x", x, n);
  check_f64("energy", &energy, 1);
}
