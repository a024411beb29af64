// Median, blur and edge filters over an Image template with clamped borders,
// chained through generic lambdas.
//
// RUN: %differential %s --parallel --at-most bytes_to_device=165000 \
// RUN:   --at-most bytes_from_device=935000

#include "check.h"
#include <algorithm>
#include <array>
#include <cmath>
#include <cstdint>
#include <offload.h>
#include <vector>

template <class T> class Image {
  int width_, height_;
  std::vector<T> pixels_;

public:
  Image(int w, int h) : width_(w), height_(h), pixels_(std::size_t(w) * h) {}
  T at(int x, int y) const {
    return pixels_[std::clamp(y, 0, height_ - 1) * width_ +
                   std::clamp(x, 0, width_ - 1)];
  }
  template <class F> void fill(F &&f) {
    for (int y = 0; y < height_; ++y)
      for (int x = 0; x < width_; ++x)
        pixels_[y * width_ + x] = f(x, y);
  }
  const std::vector<T> &pixels() const { return pixels_; }
};

static std::uint8_t median3x3(const Image<std::uint8_t> &image, int x, int y) {
  std::array<std::uint8_t, 9> sorted;
  int count = 0;
  for (int dy : {-1, 0, 1})
    for (int dx : {-1, 0, 1}) {
      const auto v = image.at(x + dx, y + dy);
      int slot = count++;
      for (; slot > 0 && sorted[slot - 1] > v; --slot)
        sorted[slot] = sorted[slot - 1];
      sorted[slot] = v;
    }
  return sorted[4];
}

int main() {
  const int w = opaque(253), h = opaque(190);
  Image<std::uint8_t> raw(w, h), despeckled(w, h);
  Image<float> across(w, h), smooth(w, h);
  raw.fill([](int x, int y) {
    return random_u32() % 20 ? (x / 16 + y / 12) % 2 * 120 + random_u32() % 90
                             : 255;
  });
  const std::vector<float> taps = {0.0625f, 0.25f, 0.375f, 0.25f, 0.0625f};
  auto blur = [&](const auto &source, int sx, int sy) {
    return [&source, &taps, sx, sy](int x, int y) {
      const int radius = int(taps.size()) / 2;
      float sum = 0;
      for (int k = -radius; k <= radius; ++k)
        sum += taps[k + radius] * source.at(x + k * sx, y + k * sy);
      return sum;
    };
  };
  Image<float> &edges =
      across; // its buffer is free again after the second blur

  enter_gpu();
  despeckled.fill([&](int x, int y) { return median3x3(raw, x, y); });
  across.fill(blur(despeckled, 1, 0));
  smooth.fill(blur(across, 0, 1));
  edges.fill([&](int x, int y) {
    return std::hypot(smooth.at(x + 1, y) - smooth.at(x - 1, y),
                      smooth.at(x, y + 1) - smooth.at(x, y - 1));
  });
  exit_gpu();

  check_bytes("despeckled", despeckled.pixels().data(),
              despeckled.pixels().size());
  check_f32("smooth", smooth.pixels().data(), smooth.pixels().size());
  check_f32("edges", edges.pixels().data(), edges.pixels().size());
}
