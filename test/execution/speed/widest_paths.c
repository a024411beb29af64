// Each step reads one row and one column of the matrix that it updates.
//
// RUN: %differential %s --parallel --at-most launches=500

#include <offload.h>

#include "check.h"

void widen(int n, int *width) {
  enter_gpu();
  for (int k = 0; k < n; ++k)
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) {
        int through = width[i * n + k] < width[k * n + j] ? width[i * n + k]
                                                          : width[k * n + j];
        if (through > width[i * n + j])
          width[i * n + j] = through;
      }
  exit_gpu();
}

int main(void) {
  int n = opaque(96), *width = random_ints(n * n, 100000);
  widen(n, width);
  check_bytes("width", width, n * n * sizeof *width);
}
