// Each iteration runs a loop of unknown length.
//
// RUN: %differential %s --parallel

#include <offload.h>

#include "check.h"

int main(void) {
  int n = opaque(30000);
  unsigned short *steps = calloc(n, sizeof *steps);
  enter_gpu();
  for (int i = n - 1; i >= 0; --i) {
    uint64_t value = i + 1;
    int count = 0;
    while (value != 1) {
      value = value % 2 ? 3 * value + 1 : value / 2;
      if (++count == 250)
        break;
    }
    steps[i] = count;
  }
  exit_gpu();
  check_bytes("steps", steps, n * sizeof *steps);
}
