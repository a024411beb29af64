// A time loop whose calls read and write two nested vectors in turn. Their rows
// lie between each other's on the heap.
//
// RUN: %differential %s --parallel --at-most launches=40 --tolerance 1e-5

#include "check.h"
#include <offload.h>
#include <vector>

using Grid = std::vector<std::vector<float>>;

static void sweep(const Grid &from, Grid &to) {
  for (size_t i = 1; i + 1 < from.size(); ++i)
    for (size_t j = 1; j + 1 < from[i].size(); ++j)
      to[i][j] =
          (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]) /
          4;
}

static void sweep(const Grid &from, Grid &to, int n) {
  for (int i = 1; i < n - 1; ++i)
    for (int j = 1; j < n - 1; ++j)
      to[i][j] =
          (from[i - 1][j] + from[i + 1][j] + from[i][j - 1] + from[i][j + 1]) /
          4;
}

int main() {
  int n = opaque(48), steps = opaque(4);
  Grid a, b;
  for (int i = 0; i < n; ++i) {
    float *row = random_f32(n);
    a.emplace_back(row, row + n);
    b.push_back(a.back());
  }
  enter_gpu();
  for (int t = 0; t < steps; ++t) {
    sweep(a, b);
    sweep(b, a);
  }
  for (int t = 0; t < steps; ++t) {
    sweep(a, b, n);
    sweep(b, a, n);
  }
  for (int t = 0; t < steps; ++t) {
    sweep(a, b);
    std::swap(a, b);
  }
  exit_gpu();
  for (auto &row : a)
    check_f32("a", row.data(), n);
}
