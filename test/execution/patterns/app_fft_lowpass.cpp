// Low-pass filter by 2-D FFT on std::complex, with std::span rows and one
// scratch vector reused for every column.
//
// RUN: %differential %s --parallel --at-most bytes_to_device=595000 \
// RUN:   --at-most bytes_from_device=595000

#include "check.h"
#include <cmath>
#include <complex>
#include <numbers>
#include <offload.h>
#include <span>
#include <vector>

using Complex = std::complex<double>;

static void fft(std::span<Complex> a, int sign) {
  const std::size_t n = a.size();
  for (std::size_t i = 0; i < n; ++i) {
    std::size_t mirrored = 0;
    for (std::size_t bit = 1; bit < n; bit <<= 1)
      mirrored = mirrored << 1 | ((i & bit) != 0);
    if (i < mirrored)
      std::swap(a[i], a[mirrored]);
  }
  for (std::size_t half = 1; half < n; half *= 2)
    for (std::size_t k = 0; k < half; ++k) {
      const Complex twiddle =
          std::polar(1.0, sign * std::numbers::pi * k / half);
      for (std::size_t i = k; i < n; i += 2 * half) {
        const Complex odd = twiddle * a[i + half];
        a[i + half] = a[i] - odd;
        a[i] += odd;
      }
    }
}

static void fft2(std::span<Complex> grid, std::size_t rows, std::size_t cols,
                 int sign) {
  for (std::size_t r = 0; r < rows; ++r)
    fft(grid.subspan(r * cols, cols), sign);
  std::vector<Complex> column(rows);
  for (std::size_t c = 0; c < cols; ++c) {
    for (std::size_t r = 0; r < rows; ++r)
      column[r] = grid[r * cols + c];
    fft(column, sign);
    for (std::size_t r = 0; r < rows; ++r)
      grid[r * cols + c] = column[r];
  }
}

int main() {
  const std::size_t rows = opaque(64), cols = opaque(256);
  std::vector<Complex> field(rows * cols);
  for (auto &z : field)
    z = {random_unit(), random_unit()};
  auto frequency = [](std::size_t k, std::size_t n) {
    return double(k <= n / 2 ? k : n - k) / n;
  };

  enter_gpu();
  fft2(field, rows, cols, -1);
  for (std::size_t r = 0; r < rows; ++r)
    for (std::size_t c = 0; c < cols; ++c) {
      const double f = std::hypot(frequency(r, rows), frequency(c, cols));
      field[r * cols + c] *= std::exp(-30 * f * f);
    }
  fft2(field, rows, cols, +1);
  for (auto &z : field)
    z /= double(rows * cols);
  exit_gpu();

  check_f64("field", reinterpret_cast<const double *>(field.data()),
            2 * field.size());
}
