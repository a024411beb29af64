// The program's first kernel runs in a function that a region calls through a
// pointer. The region then reads the mapped result.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <offload.h>

static void fill(int *field, int n) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    field[i] = 2 * i + 1;
  exit_gpu();
}
static void (*volatile setup)(int *, int) = fill;

int main(void) {
  int n = opaque(5000), *field = calloc(n, sizeof *field);
  offload_map(field, n * sizeof *field, OFFLOAD_TOFROM);
  enter_gpu();
  setup(field, n);
  int edge = field[n - 1];
  for (int i = 0; i < n; ++i)
    field[i] -= edge;
  exit_gpu();
  offload_unmap(field);
  printf("edge %d, last %d\n", edge, field[n - 1]);
  return edge != 2 * n - 1;
}
