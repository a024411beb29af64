// Sums of complex numbers, and a bounding box kept in a struct.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <algorithm>
#include <complex>
#include <offload.h>
#include <vector>

struct Box {
  double left = 9, right = -9, bottom = 9, top = -9;
  void add(std::complex<double> z) {
    left = std::min(left, z.real()), right = std::max(right, z.real());
    bottom = std::min(bottom, z.imag()), top = std::max(top, z.imag());
  }
};

int main() {
  int n = opaque(9001);
  std::vector<std::complex<double>> z(n);
  for (auto &point : z)
    point = {random_unit(), random_unit() + 0.1};
  std::complex<double> sum;
  Box box;

  enter_gpu();
  for (int i = 0; i < n; ++i)
    z[i] = z[i] * std::polar(1.0, 1e-4 * i) / (z[i] + 2.0);
  for (int i = 0; i < n; ++i)
    sum += z[i] * std::abs(z[i]);
  for (auto point : z)
    box.add(point);
  exit_gpu();

  double results[] = {sum.real(), sum.imag(), box.left,
                      box.right,  box.bottom, box.top};
  check_f64("results", results, 6);
}
