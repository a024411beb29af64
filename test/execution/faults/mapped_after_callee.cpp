// A callee's kernels leave mapped data on the device. It is then read in a loop
// that began with nothing there, and after an exception.
//
// RUN: %differential %s --launched

#include "check.h"
#include <offload.h>

static void advance(int *field, int n, bool fails) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    field[i] += i + 1;
  exit_gpu();
  if (fails)
    throw 1;
}
static void (*volatile chosen)(int *, int, bool) = advance;

int main() {
  int n = opaque(5000), *field = random_ints(n, 9), *at = random_ints(8, n);
  auto step = chosen;
  long sum = 0;
  enter_gpu();
  offload_map(field, n * sizeof *field, OFFLOAD_TOFROM);
  for (int t = 0; t < 8; ++t) {
    step(field, n, false);
    sum = 3 * sum + field[at[t]] + field[t];
    field[1] = t;
  }
  try {
    step(field, n, true);
  } catch (int) {
    sum += field[n - 1];
  }
  exit_gpu();
  offload_unmap(field);
  printf("%ld\n", sum);
  check_bytes("field", field, n * sizeof *field);
}
