// OFFLOAD_VERIFY must not compare the memory around an array, even if an
// earlier call's subscripts went that far. Here that memory is the stack.
//
// RUN: %differential %s --parallel --at-most mismatches=0 \
// RUN:   --env OFFLOAD_VERIFY=1

#include <offload.h>

#include "check.h"

__attribute__((noinline)) static void count(int n, int *bins, const int *key,
                                            int scale) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    bins[key[i] * scale] += i;
  exit_gpu();
}

int main(void) {
  int n = opaque(2000), *key = random_ints(n, 16), few[16] = {0};
  int *many = random_ints(4096, 10);
  count(n, many + 4095, key, opaque(-256));
  count(n, few, key, opaque(1));
  check_bytes("many", many, 4096 * sizeof *many);
  check_bytes("few", few, sizeof few);
}
