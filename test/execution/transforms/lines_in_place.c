// Each row is copied to a work array, transformed there and copied out, as in
// an FFT. The output may be the input, but not the input moved by a row.
//
// RUN: %differential %s --launched --serial overlapping-arrays
// RUN: %differential %s --flags=-DAPART_OR_EQUAL --parallel

#include "check.h"
#include <offload.h>

enum { Width = 32 };

__attribute__((noinline)) static void run(int n, int (*in)[Width],
                                          int (*out)[Width]) {
  int line[Width];
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < Width; ++j)
      line[j] = in[i][j];
    for (int j = 1; j < Width; ++j)
      line[j] += line[j - 1];
    for (int j = 0; j < Width; ++j)
      out[i][Width - 1 - j] = line[j];
  }
  exit_gpu();
  check_bytes("out", out, n * sizeof *out);
}

int main(void) {
  int n = opaque(2000);
  int (*a)[Width] = (void *)random_ints((n + 1) * Width, 9);
  run(n, a, (void *)random_ints(n * Width, 9));
  run(n, a, a);
#ifndef APART_OR_EQUAL
  run(n, a, a + 1);
#endif
}
