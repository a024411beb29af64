// The usual way to build a result: reserve, then one push_back for each input.
//
// RUN: %differential %s --parallel

#include <cmath>
#include <offload.h>
#include <vector>

#include "check.h"

int main() {
  const int n = opaque(60000);
  double *price = random_f64(n);
  std::vector<double> returns;
  returns.reserve(n);
  enter_gpu();
  for (int day = 1; day < n; ++day)
    returns.push_back(std::log((1 + price[day]) / (1 + price[day - 1])));
  exit_gpu();
  check_f64("returns", returns.data(), returns.size());
}
