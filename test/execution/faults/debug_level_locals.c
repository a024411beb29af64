// -Og marks each local variable as used at the end of its scope. That is no reason to stay serial.
//
// RUN: %differential %s --parallel --levels=g

#include "check.h"
#include <offload.h>

static int weigh(int value, int k) {
  int scaled = value * (k + 1);
  return scaled % 7;
}

int main(void) {
  int n = opaque(5000), *a = random_ints(n, 100);
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    int total = a[i];
    for (int k = 0; k < 4; ++k)
      total += weigh(total, k);
    a[i] = total;
  }
  exit_gpu();
  check_bytes("a", a, n * sizeof *a);
}
