// A std::mt19937 that is declared and seeded inside the iteration carries
// nothing to the next one.
//
// RUN: %differential %s --parallel

#include <offload.h>
#include <random>
#include <vector>

#include "check.h"

int main() {
  const int walkers = opaque(1500), steps = opaque(40);
  std::vector<int> position(walkers);
  enter_gpu();
  for (int w = 0; w < walkers; ++w) {
    std::mt19937 engine(w);
    int at = 0;
    for (int s = 0; s < steps; ++s)
      at += engine() & 1 ? 1 : -1;
    position[w] = at;
  }
  exit_gpu();
  check_bytes("position", position.data(), walkers * sizeof(int));
}
