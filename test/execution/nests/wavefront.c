// No loop as written is parallel; the anti-diagonals are.
//
// RUN: %differential %s --parallel --at-most bytes_to_device=500000

#include <offload.h>

#include "check.h"

static int min(int a, int b) { return a < b ? a : b; }

void cheapest_paths(int m, int n, int cost[m][n]) {
  enter_gpu();
  for (int i = 1; i < m; ++i)
    for (int j = 1; j < n; ++j)
      cost[i][j] +=
          min(cost[i - 1][j - 1], min(cost[i - 1][j], cost[i][j - 1]));
  exit_gpu();
}

int main(void) {
  int m = opaque(280), n = opaque(333);
  int *cost = random_ints(m * n, 50);
  cheapest_paths(m, n, (void *)cost);
  check_bytes("cost", cost, m * n * sizeof *cost);
}
