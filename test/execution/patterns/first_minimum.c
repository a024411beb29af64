// The position of a minimum with many ties, and the first match of a search.
//
// RUN: %differential %s --parallel

#include <offload.h>

#include "check.h"

int main(void) {
  int n = opaque(180000);
  int *key = random_ints(n, 5000);
  int best = key[0], where = 0, found = -1;
  enter_gpu();
  for (int i = 1; i < n; ++i)
    if (key[i] < best) {
      best = key[i];
      where = i;
    }
  for (int i = 0; i < n; ++i)
    if (key[i] == 4321) {
      found = i;
      break;
    }
  exit_gpu();
  printf("%d %d %d\n", best, where, found);
}
