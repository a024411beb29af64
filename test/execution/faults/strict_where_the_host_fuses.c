// In strict mode a kernel rounds as the serial code does, which here fuses.
//
// RUN: %differential %s --parallel \
// RUN:   --flags='-march=haswell' \
// RUN:   --plugin-flags='-mllvm -offload-fp=strict'

#include <offload.h>
#include <stdio.h>

double a[1000], b[1000];

int main(void) {
  for (int i = 0; i < 1000; ++i)
    a[i] = 1 + 0x1p-30, b[i] = -1;
  enter_gpu();
  for (int i = 0; i < 1000; ++i)
    b[i] = a[i] * a[i] + b[i];
  exit_gpu();
  printf("%a\n", b[7]);
}
