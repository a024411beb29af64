// Local statics, complex roots, <cctype>, selection in a small array, and both
// kinds of 16-bit floats.
//
// RUN: %differential %s --parallel --flags=--rtlib=compiler-rt

#include "check.h"
#include <algorithm>
#include <array>
#include <cctype>
#include <cmath>
#include <complex>
#include <offload.h>
#include <vector>

static double weight(int k) {
  static const double plain[] = {0.5, 0.25, 0.125, 2};
  static const std::array<double, 4> built = [] {
    std::array<double, 4> table;
    for (int j = 0; j < 4; ++j)
      table[j] = std::sqrt(j + 2.0);
    return table;
  }();
  static const std::vector<double> listed{3, 1, 4, 1};
  return plain[k & 3] + built[k >> 2 & 3] + listed[k >> 4 & 3];
}

int main() {
  int n = opaque(1000), *key = random_ints(n + 40, 256), length = opaque(21);
  double *x = random_f64(n);
  auto *z = (std::complex<double> *)random_f64(2 * n);
  std::vector<char> text(key, key + n);
  std::vector<_Float16> half(n);
  std::vector<__bf16> brain(n);
  std::vector<int> middle(n);

  enter_gpu();
  for (int i = 0; i < n; ++i)
    x[i] *= weight(key[i]);
  for (int i = 0; i < n; ++i)
    z[i] = std::sqrt(z[i] - std::complex<double>(0.5, 0.5));
  for (char &letter : text)
    letter = std::isalpha((unsigned char)letter) ? std::toupper(letter) : '.';
  for (int i = 0; i < n; ++i) {
    half[i] = _Float16(key[i] / 7.0f) * _Float16(key[i + 1] * 1e-6);
    brain[i] = __bf16(key[i] / 3.0f) + __bf16(float(half[i]));
  }
  for (int i = 0; i < n; ++i) {
    int window[32];
    std::copy_n(key + i, length, window);
    std::nth_element(window, window + length / 2, window + length);
    middle[i] = window[length / 2];
  }
  for (int i = 0; i < n; ++i) {
    int window[32];
    std::copy_n(key + i, length, window);
    std::sort(window, window + length, std::greater<>());
    middle[i] += window[3];
  }
  exit_gpu();

  check_f64("x", x, n);
  check_f64("z", (double *)z, 2 * n);
  check_bytes("text", text.data(), n);
  check_bytes("half", half.data(), 2 * n);
  check_bytes("brain", brain.data(), 2 * n);
  check_bytes("middle", middle.data(), n * sizeof(int));
}
