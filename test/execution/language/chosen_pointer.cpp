// Each query remembers its nearest station by a pointer that starts as null.
// One launch, not one for each query.
//
// RUN: %differential %s --parallel --at-most launches=4

#include <cmath>
#include <offload.h>
#include <vector>

#include "check.h"

struct Station {
  float place, power;
};

int main() {
  const int n = opaque(3000);
  std::vector<Station> stations(opaque(40));
  for (Station &s : stations)
    s = {float(random_unit()), float(random_unit())};
  float *place = random_f32(n), *heard = random_f32(n);
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    const Station *nearest = nullptr;
    float least = 0.02f;
    for (const Station &s : stations)
      if (float gap = std::abs(s.place - place[i]); gap < least)
        least = gap, nearest = &s;
    heard[i] = nearest ? nearest->power : 0;
  }
  exit_gpu();
  check_f32("heard", heard, n);
}
