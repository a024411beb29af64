// Undefined-behaviour checks that never fire leave a loop parallel, at every
// level.
//
// RUN: %differential %s --parallel \
// RUN:   --flags='-fsanitize=undefined'

#include "check.h"
#include <offload.h>

int main(void) {
  int n = opaque(5000), *a = random_ints(n, 100);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    a[i] = 2 * i;
  exit_gpu();
  check_bytes("a", a, n * sizeof *a);
}
