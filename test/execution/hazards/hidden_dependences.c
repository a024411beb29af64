// Output, anti and flow dependences hide in loops whose statements each look
// element-wise.
//
// RUN: %differential %s --serial loop-carried-dependence

#include "check.h"
#include <offload.h>

int main(void) {
  int n = opaque(20000);
  int *x = random_ints(n, 1000), *output = random_ints(n + 2, 1000),
      *anti = random_ints(n + 1, 1000);
  int *flow = random_ints(n + 1, 1000), *seen = random_ints(n, 1),
      *slot = random_ints(n, 1), *bin = random_ints(n, 9);
  for (int i = 0; i < n; ++i)
    slot[i] = i * 7 % n;
  slot[n - 3] = slot[5]; // a permutation, but for one pair

  enter_gpu();
  for (int i = 0; i < n; ++i) {
    output[i + 1] = x[i] + 5000;
    output[i] = x[i] * 2;
    output[i + 2] = -x[i];
  }
  for (int i = 0; i < n; ++i)
    anti[i] = anti[i + 1] + x[i];
  for (int i = 0; i < n; ++i) {
    seen[i] = flow[i] * flow[i] % 1009;
    flow[i + 1] = seen[i] + x[i];
  }
  for (int i = 0; i < n; ++i)
    bin[slot[i]] = bin[slot[i]] * 3 + i;
  exit_gpu();

  check_bytes("output", output, (n + 2) * sizeof *output);
  check_bytes("anti", anti, (n + 1) * sizeof *anti);
  check_bytes("flow", flow, (n + 1) * sizeof *flow);
  check_bytes("seen", seen, n * sizeof *seen);
  check_bytes("bin", bin, n * sizeof *bin);
}
