// Sums through std::views::filter. Each ++ is a short search, which must not
// become a launch of its own.
//
// RUN: %differential %s --serial any --at-most launches=4

#include <offload.h>
#include <ranges>
#include <span>

#include "check.h"

int main() {
  const int n = opaque(4000);
  std::span<double> trades(random_f64(n), n);
  double volume = 0;
  enter_gpu();
  for (double size :
       trades | std::views::filter([](double v) { return v > 0.4; }))
    volume += size;
  exit_gpu();
  check_f64("volume", &volume, 1);
}
