// Value at risk: compute the losses, std::sort them, and average the tail.
//
// RUN: %differential %s --parallel --at-most launches=200

#include <algorithm>
#include <numeric>
#include <offload.h>
#include <vector>

#include "check.h"

int main() {
  const int n = opaque(50000);
  double *move = random_f64(n);
  std::vector<double> loss(n);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    loss[i] = move[i] * (move[i] - 0.3);
  std::sort(loss.begin(), loss.end());
  double tail = std::accumulate(loss.end() - n / 20, loss.end(), 0.0);
  exit_gpu();
  check_f64("loss", loss.data(), n);
  check_f64("tail", &tail, 1);
}
