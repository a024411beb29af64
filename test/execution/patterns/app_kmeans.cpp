// K-means with an argmin per point, per-cluster sums and counts, and a loop
// that ends when no label changes.
//
// RUN: %differential %s --parallel --at-most bytes_to_device=610000 \
// RUN:   --at-most bytes_from_device=135000

#include "check.h"
#include <algorithm>
#include <array>
#include <limits>
#include <offload.h>
#include <vector>

constexpr int Dim = 4;
using Point = std::array<double, Dim>;

static double distance2(const Point &a, const Point &b) {
  double sum = 0;
  for (int d = 0; d < Dim; ++d)
    sum += (a[d] - b[d]) * (a[d] - b[d]);
  return sum;
}

int main() {
  const std::size_t n = opaque(7500), k = opaque(6);
  std::vector<Point> points(n);
  for (std::size_t i = 0; i < n; ++i)
    for (int d = 0; d < Dim; ++d)
      points[i][d] =
          ((i % k + 1) >> d & 1) + (i < k ? 0.4 : 0.9) * random_unit();
  std::vector<Point> centres(points.begin(), points.begin() + k), sums(k);
  std::vector<int> label(n, -1), members(k);
  int rounds = 0;

  enter_gpu();
  for (bool moved = true; moved && rounds < 50; ++rounds) {
    moved = false;
    for (std::size_t i = 0; i < n; ++i) {
      int best = 0;
      double nearest = std::numeric_limits<double>::max();
      for (std::size_t c = 0; c < k; ++c)
        if (const double d = distance2(points[i], centres[c]); d < nearest)
          nearest = d, best = int(c);
      if (label[i] != best)
        moved = true;
      label[i] = best;
    }
    // This loop may be serial.
    for (std::size_t c = 0; c < k; ++c)
      sums[c] = {}, members[c] = 0;
    for (std::size_t i = 0; i < n; ++i) {
      ++members[label[i]];
      for (int d = 0; d < Dim; ++d)
        sums[label[i]][d] += points[i][d];
    }
    // This loop may be serial.
    for (std::size_t c = 0; c < k; ++c)
      // This loop may be serial.
      for (int d = 0; d < Dim; ++d)
        centres[c][d] = sums[c][d] / std::max(members[c], 1);
  }
  exit_gpu();

  printf("%d rounds\n", rounds);
  check_bytes("label", label.data(), n * sizeof(int));
  check_bytes("members", members.data(), k * sizeof(int));
  for (const Point &c : centres)
    check_f64("centre", c.data(), Dim);
}
