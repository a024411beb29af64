// Loops with a parallel part and a serial one: output of several kinds, and a
// recurrence that consumes the results.
//
// RUN: %differential %s --parallel --at-most launches=4
// RUN: %differential %s --parallel --at-most mismatches=0 --levels 2 \
// RUN:   --devices cpu --env OFFLOAD_VERIFY=1

#include "check.h"
#include <iostream>
#include <offload.h>

static int escape(int x, int y) {
  int steps = 0;
  for (unsigned v = x * 131 + y + 1; v != 1 && steps < 90; ++steps)
    v = v & 1 ? 3 * v + 1 : v / 2;
  return steps;
}

uint64_t digest = 7;

int main() {
  int width = opaque(40), height = opaque(30), record = 0;
  int *steps = random_ints(width * height, 9);
  enter_gpu();
  for (int y = 0; y < height; ++y) {
    std::cout << "row " << y << ": " << std::flush;
    for (int x = 0; x < width; ++x)
      if (int count = escape(x, y); count < 90)
        std::cout << count / 8.0f << (count & 1 ? ", " : "; ");
      else
        std::putchar('#');
    std::cout << std::endl;
  }
  for (int y = 0; y < height; ++y) {
    if (y % 8 == 0)
      std::printf("%d of %d\n", y, height);
    for (int x = 0; x < width; ++x)
      steps[y * width + x] = escape(y, x);
  }
  for (int i = 0; i < width * height; ++i) {
    steps[i] += escape(i, 3);
    digest = (digest ^ digest >> 29 ^ steps[i]) * 0x9e3779b97f4a7c15;
  }
  for (int i = 0; i < width * height; ++i) {
    int count = escape(i, 5);
    record = count > record ? count : record - 1;
    std::printf("%d\n", record);
  }
  exit_gpu();
  std::cout << digest << ' ' << record << '\n';
  check_bytes("steps", steps, width * height * sizeof *steps);
}
