// Helper functions, a constant table, global arrays and libm.
//
// RUN: %differential %s --parallel

#include <math.h>
#include <offload.h>

#include "check.h"

#define N 30000
static const double weights[4] = {0.4, 0.3, 0.2, 0.1};
double input[N], output[N];
double gain = 1.0;

static double bump(double x, int order) {
  return exp(-x * x) * cos(order * x) + pow(1 + x, 0.3);
}

double response(double x) {
  double sum = 0;
  for (int order = 0; order < 4; ++order)
    sum += weights[order] * bump(x, order);
  return gain * sqrt(fabs(sum)) + log1p(x) + erf(x) + atan2(x, 0.5);
}

int main(void) {
  for (int i = 0; i < N; ++i)
    input[i] = random_unit();
  gain = opaque(3);
  enter_gpu();
  for (int i = 0; i < N; ++i)
    output[i] = response(input[i]);
  exit_gpu();
  check_f64("output", output, N);
}
