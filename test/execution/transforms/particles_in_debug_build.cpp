// At -O0 clang does not say where a local's life begins. The neighbour lists
// and small objects of an iteration must be private all the same.
//
// RUN: %differential %s --parallel --at-most launches=40

#include "check.h"
#include <algorithm>
#include <array>
#include <cmath>
#include <offload.h>
#include <vector>

struct Vec {
  double c[3];
  double &operator[](int d) { return c[d]; }
  double operator[](int d) const { return c[d]; }
};

struct Particle {
  Vec place, speed;
};

static Vec operator-(const Vec &a, const Vec &b) {
  Vec gap;
  for (int d = 0; d < 3; ++d)
    gap[d] = a[d] - b[d];
  return gap;
}

static double dot(const Vec &a, const Vec &b) {
  return a[0] * b[0] + a[1] * b[1] + a[2] * b[2];
}

int main() {
  const int n = opaque(200), most = 24, dimensions = opaque(3);
  std::vector<Particle> all(n);
  for (Particle &p : all)
    p.place = {random_unit(), random_unit(), random_unit()};
  std::vector<int> neighbours(n * most), count(n);
  std::vector<Vec> force(n);

  enter_gpu();
  for (int step = 0, steps = opaque(3); step < steps; ++step) {
    for (int i = 0; i < n; ++i) {
      int near[most], found = 0;
      for (int j = 0; j < n; ++j)
        if (Vec gap = all[i].place - all[j].place;
            j != i && dot(gap, gap) < 0.04 && found < most)
          near[found++] = j;
      std::copy(near, near + found, &neighbours[i * most]);
      count[i] = found;
    }
    for (int i = 0; i < n; ++i) {
      double sum[3] = {0, 0, 0};
      for (int k = 0; k < count[i]; ++k) {
        std::array<double, 3> gap;
        double squared = 0;
        for (int d = 0; d < dimensions; ++d) {
          gap[d] = all[i].place[d] - all[neighbours[i * most + k]].place[d];
          squared += gap[d] * gap[d];
        }
        for (int d = 0; d < dimensions; ++d)
          sum[d] += gap[d] / std::max(squared, 1e-3);
      }
      for (int d = 0; d < dimensions; ++d)
        force[i][d] = sum[d];
    }
    for (int i = 0; i < n; ++i)
      for (int d = 0; d < 3; ++d)
        all[i].place[d] += 1e-4 * (all[i].speed[d] += force[i][d]);
  }
  exit_gpu();
  check_f64("all", all[0].place.c, 6 * n);
}
