// A beam bounces between two mirrors. The function calls itself, to a depth
// that a constant limits.
//
// RUN: %differential %s --parallel --tolerance 1e-4

#include <offload.h>
#include <vector>

#include "check.h"

struct Beam {
  float height, slope;
};

static float brightness(Beam beam, int bounces) {
  if (bounces == 5)
    return 0.1f;
  Beam next{beam.height + beam.slope, -0.8f * beam.slope};
  float glow = 1 / (1 + next.height * next.height);
  return glow + 0.6f * brightness(next, bounces + 1);
}

int main() {
  const int width = opaque(160), height = opaque(100);
  std::vector<float> picture(width * height);
  enter_gpu();
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x)
      picture[y * width + x] = brightness({y * 0.01f, x * 0.005f}, 0);
  exit_gpu();
  check_f32("picture", picture.data(), picture.size());
}
