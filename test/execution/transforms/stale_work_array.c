// It looks like a work array, but with the second limit an iteration reads what
// an earlier one left in it.
//
// RUN: %differential %s --launched --serial conflicting-iterations

#include "check.h"
#include <offload.h>

static void run(int n, int least) {
  int *key = random_ints(n + 8, 10), *out = random_ints(n, 9), list[9] = {0};
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    int count = 0;
    for (int j = 0; j < 8; ++j)
      if (key[i + j] < 5)
        list[count++] = i + j;
    for (int k = 0; k < count || k < least; ++k)
      out[i] += list[k];
  }
  exit_gpu();
  check_bytes("out", out, n * sizeof *out);
  check_bytes("list", list, sizeof list);
}

int main(void) {
  run(opaque(3000), opaque(0));
  run(opaque(3000), opaque(2));
}
