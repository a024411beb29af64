// In strict mode the results agree to the last bit.
//
// RUN: %differential %s --parallel --flags='-ffp-contract=off' \
// RUN:   --plugin-flags='-mllvm -offload-fp=strict'

#include <math.h>
#include <offload.h>

#include "check.h"

int main(void) {
  int rows = opaque(4000), n = opaque(50);
  float *a = random_f32(rows * n), *norms = random_f32(rows), total = 0;
  enter_gpu();
  for (int i = 0; i < rows; ++i) {
    float sum = 0;
    for (int j = 0; j < n; ++j)
      sum += a[i * n + j] * a[i * n + j] / 3;
    norms[i] = sqrtf(sum);
  }
  // This loop may be serial.
  for (int i = 0; i < rows; ++i)
    total += norms[i];
  exit_gpu();
  check_bytes("norms", norms, rows * sizeof *norms);
  check_bytes("total", &total, sizeof total);
}
