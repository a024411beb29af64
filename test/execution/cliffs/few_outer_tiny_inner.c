// Four independent walkers, each with a long history of random hops in the
// plane.
//
// RUN: %differential %s --parallel --at-most launches=4

#include "check.h"
#include <offload.h>

int main(void) {
  int walkers = opaque(4), hops = opaque(3000);
  double (*stride)[2] = (void *)random_f64(16 * 2),
         (*at)[2] = calloc(walkers, sizeof *at);

  enter_gpu();
  for (int w = 0; w < walkers; w++) {
    unsigned state = 17 + w;
    for (int hop = 0; hop < hops; hop++) {
      state = state * 1664525u + 1013904223u;
      for (int axis = 0; axis < 2; axis++)
        at[w][axis] = 0.9 * at[w][axis] + stride[state >> 28][axis];
    }
  }
  exit_gpu();

  check_f64("at", at[0], walkers * 2);
  return !(at[0][0] > 0 && at[0][0] < 10);
}
