// Each loop is one step away from stores of equal values, and must notice.
//
// RUN: %differential %s --launched --serial conflicting-iterations

#include "check.h"
#include <offload.h>

int main(void) {
  int n = opaque(3000), *to = random_ints(n, n / 2), count = 0;
  int *hops = random_ints(2 * n, 3), *seen = calloc(n, 4), *by = calloc(n, 4);
  int *state = random_ints(n, 2), *first = calloc(n, 4),
      *same = calloc(2 * n, 4);

  enter_gpu();
  for (int v = 0; v < n; ++v) // These agree.
    same[to[v]] = same[n + v] + 1;
  for (int v = 0; v < n; ++v) // The values differ.
    hops[to[v]] = hops[n + v] + 1;
  for (int v = 0; v < n; ++v) // A mark changes what a later iteration tests.
    if (state[v] == 1)
      state[to[v]] = 1;
  for (int v = 0; v < n; ++v) // Only the first visitor counts.
    if (!seen[to[v]])
      seen[to[v]] = 1, ++count;
  for (int v = 0; v < n; ++v) // It matters who is first.
    if (!first[to[v]])
      first[to[v]] = 1, by[to[v]] = v;
  exit_gpu();

  printf("%d\n", count);
  check_bytes("same", same, n * sizeof *same);
  check_bytes("hops", hops, n * sizeof *hops);
  check_bytes("state", state, n * sizeof *state);
  check_bytes("by", by, n * sizeof *by);
}
