// Sanitizer checks fill the loop bodies, and a copy that strays one byte
// outside an array ends the program.
//
// RUN: %differential %s --parallel \
// RUN:   --flags='-g -fsanitize=address,undefined -fno-sanitize-recover=all'

#include "check.h"
#include <offload.h>

// Drivers keep memory until the process ends.
const char *__asan_default_options(void) { return "detect_leaks=0"; }

enum { N = 3001 };
static int global[N];

int main(void) {
  int n = opaque(N), stack[N], *heap = malloc(n * sizeof *heap),
      *used = random_ints(n + 64, 2);
  long long sum = 0;
  for (int i = 0; i < n; ++i)
    heap[i] = random_u32() % 1000;
  for (int i = n; i < n + 64; ++i)
    used[i] = 0;

  enter_gpu();
  for (int i = 0; i < n; ++i)
    stack[i] = (i > 0 ? heap[i - 1] : 0) + (i + 1 < n ? heap[i + 1] : 0);
  for (int i = 0; i < n + 64; ++i)
    if (used[i])
      global[i] = stack[i] / (heap[i] + 1) + (heap[i] << 3);
  for (int i = 0; i < n; ++i)
    sum += global[i];
  exit_gpu();

  printf("%lld\n", sum);
  check_bytes("stack", stack, sizeof stack);
  check_bytes("global", global, sizeof global);
}
