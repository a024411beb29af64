// Packed pixels to grey, then a 5x5 filter with clamped borders: two regions in
// one function.
//
// RUN: %differential %s --parallel

#include <offload.h>

#include "check.h"

static int clamp(int value, int size) {
  return value < 0 ? 0 : value >= size ? size - 1 : value;
}

void blur_grey(const uint32_t *rgba, uint8_t *grey, uint8_t *out, int width,
               int height) {
  const int taps[5] = {1, 4, 6, 4, 1};
  enter_gpu();
  for (int i = 0; i < width * height; ++i)
    grey[i] = (77 * (rgba[i] & 255) + 150 * (rgba[i] >> 8 & 255) +
               29 * (rgba[i] >> 16 & 255)) >>
              8;
  exit_gpu();
  enter_gpu();
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) {
      int sum = 0;
      for (int dy = -2; dy <= 2; ++dy)
        for (int dx = -2; dx <= 2; ++dx)
          sum += taps[dy + 2] * taps[dx + 2] *
                 grey[clamp(y + dy, height) * width + clamp(x + dx, width)];
      out[y * width + x] = sum >> 8;
    }
  exit_gpu();
}

int main(void) {
  int width = opaque(321), height = opaque(200), n = width * height;
  uint8_t *grey = malloc(n), *out = malloc(n);
  blur_grey((uint32_t *)random_ints(n, 1 << 24), grey, out, width, height);
  check_bytes("grey", grey, n);
  check_bytes("out", out, n);
}
