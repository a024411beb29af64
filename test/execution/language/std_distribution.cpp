// Each price path owns an engine seeded by its number, and draws from
// std::normal_distribution. libstdc++'s generate_canonical computes a constant
// with logl and long double.
//
// RUN: %differential %s --parallel --tolerance 1e-7

#include <cmath>
#include <offload.h>
#include <random>
#include <vector>

#include "check.h"

int main() {
  const int paths = opaque(8000), steps = opaque(12);
  std::vector<double> last(paths);
  enter_gpu();
  for (int p = 0; p < paths; ++p) {
    std::minstd_rand engine(977u * p + 1);
    std::normal_distribution<double> shock(0.001, 0.02);
    double price = 100;
    for (int s = 0; s < steps; ++s)
      price *= std::exp(shock(engine));
    last[p] = price;
  }
  exit_gpu();
  check_f64("last", last.data(), paths);
}
