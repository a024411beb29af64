// Reads rows of different lengths. The output grew between them on the heap,
// and overlaps none of them.
//
// RUN: %differential %s --parallel

#include <offload.h>
#include <vector>

#include "check.h"

int main() {
  const int count = opaque(300);
  std::vector<std::vector<float>> series;
  std::vector<float> peak;
  for (int s = 0; s < count; ++s) {
    series.emplace_back(40 + s % 13);
    for (float &v : series.back())
      v = random_unit();
    peak.push_back(0);
  }
  enter_gpu();
  for (int s = 0; s < count; ++s) {
    float top = 0;
    for (float v : series[s])
      top = v > top ? v : top;
    peak[s] = top;
  }
  exit_gpu();
  check_f32("peak", peak.data(), count);
}
