// An integrator takes its integrand as a std::function, which holds a lambda
// from this file.
//
// RUN: %differential %s --parallel

#include <cmath>
#include <functional>
#include <offload.h>

#include "check.h"

static double midpoint(const std::function<double(double)> &f, int n) {
  double area = 0;
  for (int i = 0; i < n; ++i)
    area += f((i + 0.5) / n);
  return area / n;
}

int main() {
  const double rate = opaque(3);
  enter_gpu();
  double area = midpoint([rate](double t) { return std::exp(-rate * t); },
                         opaque(100000));
  exit_gpu();
  check_f64("area", &area, 1);
}
