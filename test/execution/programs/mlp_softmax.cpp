// Perceptron inference with a Matrix template returned by value, a vector of
// layers and a softmax from <algorithm>.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <algorithm>
#include <cassert>
#include <cmath>
#include <numeric>
#include <offload.h>
#include <vector>

template <class T> struct Matrix {
  std::size_t rows, cols;
  std::vector<T> data;
  Matrix(std::size_t r, std::size_t c) : rows(r), cols(c), data(r * c) {}
  T &operator()(std::size_t i, std::size_t j) { return data[i * cols + j]; }
  const T &operator()(std::size_t i, std::size_t j) const {
    return data[i * cols + j];
  }
};

static Matrix<float> noise(std::size_t rows, std::size_t cols, float scale) {
  Matrix<float> m(rows, cols);
  for (float &v : m.data)
    v = scale * float(random_unit() - 0.5);
  return m;
}

struct Dense {
  Matrix<float> weight, bias;
  bool rectify;
  Matrix<float> forward(const Matrix<float> &x) const {
    assert(x.cols == weight.cols);
    Matrix<float> y(x.rows, weight.rows);
    for (std::size_t s = 0; s < x.rows; ++s)
      for (std::size_t o = 0; o < weight.rows; ++o) {
        y(s, o) = bias(0, o);
        for (std::size_t i = 0; i < x.cols; ++i)
          y(s, o) += weight(o, i) * x(s, i);
      }
    if (rectify)
      std::transform(y.data.begin(), y.data.end(), y.data.begin(),
                     [](float v) { return std::max(v, 0.f); });
    return y;
  }
};

template <class T> void softmax_rows(Matrix<T> &m) {
  for (std::size_t s = 0; s < m.rows; ++s) {
    auto first = m.data.begin() + s * m.cols, last = first + m.cols;
    const T top = *std::max_element(first, last);
    std::transform(first, last, first,
                   [top](T v) { return std::exp(v - top); });
    const T total = std::accumulate(first, last, T(0));
    std::for_each(first, last, [&](T &v) { v /= total; });
  }
}

int main() {
  const int width[] = {opaque(48), opaque(64), opaque(32), opaque(10)};
  std::vector<Dense> layers;
  for (int l = 0; l < 3; ++l)
    layers.push_back({noise(width[l + 1], width[l], 0.8f),
                      noise(1, width[l + 1], 0.2f), l < 2});
  Matrix<float> x = noise(opaque(500), width[0], 2.f);

  enter_gpu();
  for (const Dense &layer : layers)
    x = layer.forward(x);
  softmax_rows(x);
  exit_gpu();

  printf("%zu samples, %zu classes\n", x.rows, x.cols);
  check_f32("probability", x.data.data(), x.data.size());
}
