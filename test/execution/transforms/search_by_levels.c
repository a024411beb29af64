// Breadth-first search on one array, which iterations both test and mark.
//
// RUN: %differential %s --parallel --at-most launches=60

#include "check.h"
#include <offload.h>

int main(void) {
  int n = opaque(3000), degree = opaque(3), level = 0;
  int *to = random_ints(n * degree, n), *depth = malloc(n * sizeof *depth);
  char *touched = calloc(n, 1);
  for (int v = 0; v < n; ++v)
    depth[v] = v ? -1 : 0;

  enter_gpu();
  for (int changed = 1; changed; ++level) {
    changed = 0;
    for (int v = 0; v < n; ++v)
      if (depth[v] == level)
        for (int e = v * degree; e < (v + 1) * degree; ++e)
          if (depth[to[e]] < 0) {
            depth[to[e]] = depth[v] + 1;
            touched[to[e]] = 1;
            changed = 1;
          }
  }
  exit_gpu();

  printf("%d\n", level);
  check_bytes("depth", depth, n * sizeof *depth);
  check_bytes("touched", touched, n);
}
