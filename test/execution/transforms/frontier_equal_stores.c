// Breadth-first search by levels. Two vertices of a level may store to one
// neighbour, but they store the same number.
//
// RUN: %differential %s --parallel --at-most launches=100

#include "check.h"
#include <offload.h>

int main(void) {
  int towns = opaque(3000), roads = opaque(4);
  int *to = random_ints((size_t)towns * roads, towns),
      *hops = calloc(towns, sizeof *hops);
  char *edge = calloc(towns, 1), *reached = calloc(towns, 1),
       *known = calloc(towns, 1);
  edge[0] = known[0] = 1;

  enter_gpu();
  for (int fresh = 1; fresh;) {
    for (int t = 0; t < towns; t++)
      if (edge[t])
        for (int r = t * roads; r < (t + 1) * roads; r++)
          if (!known[to[r]])
            hops[to[r]] = hops[t] + 1, reached[to[r]] = 1;
    fresh = 0;
    for (int t = 0; t < towns; t++) {
      edge[t] = reached[t];
      known[t] |= reached[t];
      fresh += reached[t];
      reached[t] = 0;
    }
  }
  exit_gpu();

  check_bytes("hops", hops, towns * sizeof *hops);
  for (int r = 0; r < towns * roads; r++)
    if (known[r / roads] && hops[to[r]] > hops[r / roads] + 1)
      return 1;
  return 0;
}
