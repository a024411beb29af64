// Constant weights (1 MB) should go up once. Between products the host only formats, parses and flushes a short label.
//
// RUN: %differential %s --parallel \
// RUN:   --tolerance=1e-4 \
// RUN:   --at-most bytes_to_device=1300000

#include <offload.h>

#include "check.h"

int main(void) {
  int n = opaque(512), rounds = opaque(12), parsed = 0;
  float *weight = random_f32(n * n), *in = random_f32(n), *out = random_f32(n);
  char label[32];
  enter_gpu();
  for (int round = 0; round < rounds; ++round) {
    for (int r = 0; r < n; ++r) {
      float total = 0;
      for (int c = 0; c < n; ++c)
        total += weight[r * n + c] * in[c];
      out[r] = total;
    }
    for (int r = 0; r < n; ++r)
      in[r] = out[r] * 2 / n;
    snprintf(label, sizeof label, "round %d", round);
    sscanf(label, "round %d", &parsed);
    printf("%d\n", parsed);
    fflush(stdout);
  }
  exit_gpu();
  check_f32("in", in, n);
}
