// A time loop that prints as it goes, and adds up a diagnostic straight into
// its history vector.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <offload.h>
#include <vector>

int main() {
  int steps = opaque(5), n = opaque(40000);
  std::vector<double> speed(n, 1.0), energy(steps);

  enter_gpu();
  for (int step = 0; step < steps; ++step) {
    for (int i = 0; i < n; ++i)
      speed[i] *= 0.5;
    for (int i = 0; i < n; ++i)
      energy[step] += speed[i] * speed[i];
    printf("step %d\n", step);
  }
  exit_gpu();

  check_f64("energy", energy.data(), steps);
  return energy[0] != 10000;
}
