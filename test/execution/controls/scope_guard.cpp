// The scope guard closes the region on every path.
//
// RUN: %differential %s --parallel

#include <offload.h>
#include <vector>

#include "check.h"

static bool rescale(std::vector<double> &values, double limit) {
  offload::region region;
  double peak = 0;
  for (double value : values)
    peak = value > peak ? value : peak;
  if (peak <= limit)
    return false;
  for (double &value : values)
    value *= 0.5 * limit / peak;
  return true;
}

int main() {
  int n = opaque(40000);
  double *x = random_f64(n);
  std::vector<double> values(x, x + n);
  printf("%d\n", rescale(values, 0.5));
  printf("%d\n", rescale(values, 0.5));
  check_f64("values", values.data(), n);
}
