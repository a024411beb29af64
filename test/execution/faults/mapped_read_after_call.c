// A region calls a step through a pointer, then reads the mapped array that the
// step has just advanced.
//
// RUN: %differential %s --launched

#include "check.h"
#include <offload.h>

static void advance(int *field, int n) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    field[i] += i + 1;
  exit_gpu();
}
static void (*volatile chosen)(int *, int) = advance;

int main(void) {
  int n = opaque(5000), steps = opaque(4), *field = calloc(n, sizeof *field),
      probe[4];
  void (*step)(int *, int) = chosen;
  offload_map(field, n * sizeof *field, OFFLOAD_TOFROM);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    field[i] = 100;
  for (int t = 0; t < steps; ++t) {
    step(field, n);
    probe[t] = field[9];
  }
  exit_gpu();
  offload_unmap(field);
  printf("%d %d %d %d\n", probe[0], probe[1], probe[2], probe[3]);
  return probe[3] != 140;
}
