// The bodies look independent, but their callees keep state: a static local, a
// global, rand, malloc and printf.
//
// RUN: %differential %s --serial random-numbers --serial allocation

#include "check.h"
#include <offload.h>

int last_clipped = -1;

static unsigned next_id(void) {
  static unsigned id = 7;
  return id = (id ^ id >> 5) * 69069 + 1;
}

static int clip(int value, int index) {
  if (value <= 900)
    return value;
  last_clipped = index;
  return 900;
}

int main(void) {
  int n = opaque(4000), *x = random_ints(n, 1000), *y = random_ints(n, 1),
      **boxes = malloc(n * sizeof *boxes);
  unsigned *ids = malloc(n * sizeof *ids);
  srand(12);

  enter_gpu();
  for (int i = 0; i < n; ++i)
    ids[i] = next_id();
  for (int i = 0; i < n; ++i)
    y[i] = clip(x[i], i);
  for (int i = 0; i < n; ++i)
    y[i] += rand() % 100;
  for (int i = 0; i < n; ++i)
    boxes[i] = malloc(sizeof(int)), *boxes[i] = 2 * y[i];
  for (int i = 0; i < n; ++i) {
    y[i] += *boxes[i];
    if (x[i] < 3)
      printf("%d: %d\n", i, y[i]);
  }
  exit_gpu();

  for (int i = 0; i < n; ++i)
    free(boxes[i]);
  printf("%u %d %d\n", next_id(), last_clipped, rand());
  check_bytes("ids", ids, n * sizeof *ids);
  check_bytes("y", y, n * sizeof *y);
}
