// Computes each pixel and prints it, as first ray tracers do. The work can run
// in parallel, and the printing after it.
//
// RUN: %differential %s --parallel

#include <offload.h>

#include "check.h"

int main(void) {
  int width = opaque(64), height = opaque(48);
  enter_gpu();
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) {
      unsigned shade = y * width + x;
      for (int round = 0; round < 200; ++round)
        shade = (shade ^ shade >> 7) * 2891336453u + 1;
      printf("%u\n", shade >> 24);
    }
  exit_gpu();
}
