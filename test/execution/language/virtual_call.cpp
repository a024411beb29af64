// One virtual object, chosen before the loop, serves every iteration. All its
// classes are in this file.
//
// RUN: %differential %s --parallel

#include <algorithm>
#include <memory>
#include <offload.h>

#include "check.h"

struct Contract {
  virtual ~Contract() = default;
  virtual double pays(double spot) const = 0;
};
struct Floor : Contract {
  double level = 0.4;
  double pays(double spot) const override {
    return std::max(level - spot, 0.0);
  }
};
struct Collar : Contract {
  double low = 0.2, high = 0.7;
  double pays(double spot) const override {
    return std::clamp(spot, low, high);
  }
};

static double expected(const Contract &contract, const double *spot, int n) {
  double total = 0;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    total += contract.pays(spot[i]);
  exit_gpu();
  return total / n;
}

int main() {
  const int n = opaque(50000);
  double *spot = random_f64(n);
  for (int kind = 0; kind < 2; ++kind) {
    std::unique_ptr<Contract> contract;
    if (opaque(kind))
      contract = std::make_unique<Collar>();
    else
      contract = std::make_unique<Floor>();
    double value = expected(*contract, spot, n);
    check_f64("value", &value, 1);
  }
}
