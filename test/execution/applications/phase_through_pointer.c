// The model is chosen at start-up and called through a pointer in a struct, once for each step. Both models are here.
//
// RUN: %differential %s --parallel \
// RUN:   --at-most bytes_to_device=1000000

#include "check.h"
#include <offload.h>

struct system {
  int n;
  double *x, *push;
  void (*model)(struct system *);
};

static void spring(struct system *s) {
  for (int i = 0; i < s->n; i++)
    s->push[i] = -s->x[i];
}
static void double_well(struct system *s) {
  for (int i = 0; i < s->n; i++)
    s->push[i] = s->x[i] - s->x[i] * s->x[i] * s->x[i];
}

int main(void) {
  int n = opaque(50000);
  struct system s = {n, random_f64(n), calloc(n, sizeof(double)),
                     opaque(1) ? double_well : spring};

  enter_gpu();
  for (int step = 0; step < 20; step++) {
    s.model(&s);
    for (int i = 0; i < n; i++)
      s.x[i] += 0.1 * s.push[i];
  }
  exit_gpu();

  check_f64("x", s.x, n);
  return !(s.x[0] >= 0 && s.x[0] <= 1);
}
