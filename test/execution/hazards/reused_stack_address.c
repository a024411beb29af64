// Stack arrays die inside an outer region, and later frames put other data at
// their addresses.
//
// RUN: %differential %s --launched

#include "check.h"
#include <offload.h>

enum { N = 4096 };

// Returns while nothing on the host has asked for `scratch`.
__attribute__((noinline)) static void through_scratch(int *out, int n,
                                                      int salt) {
  int scratch[N];
  enter_gpu();
  for (int i = 0; i < n; ++i)
    scratch[i] = i * salt;
  for (int i = 0; i < n; ++i)
    out[i] += scratch[n - 1 - i];
  exit_gpu();
}

__attribute__((noinline)) static void through_pairs(int *out, int n,
                                                    unsigned seed) {
  struct {
    short weight, shift;
  } pairs[n];
  for (int i = 0; i < n; ++i)
    seed = (seed ^ seed >> 9) * 69069 + 1, pairs[i].weight = seed >> 24,
    pairs[i].shift = i;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    out[i] += pairs[i].weight * 3 - pairs[i].shift;
  exit_gpu();
}

int main(void) {
  int n = opaque(N), *out = random_ints(n, 1000);
  through_scratch(out, n, 2);
  through_pairs(out, n, 3);
  enter_gpu();
  through_scratch(out, n, 5);
  through_pairs(out, n - 1000, 7);
  through_pairs(out, n, 11);
  through_scratch(out, n, 13);
  exit_gpu();
  check_bytes("out", out, n * sizeof *out);
}
