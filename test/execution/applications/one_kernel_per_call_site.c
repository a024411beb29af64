// Six Runge-Kutta stages, each split into two directions, for three fields: 36 calls of one routine with three nests.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <math.h>
#include <offload.h>

static int side;
static double *flow, *rate;

static void transport(double *q, int along, double weight) {
  for (int y = 1; y < side - 1; y++)
    for (int x = 1; x < side - 1; x++)
      flow[y * side + x] = tanh(q[y * side + x + along] - q[y * side + x]);
  for (int y = 2; y < side - 1; y++)
    for (int x = 2; x < side - 1; x++)
      rate[y * side + x] = flow[y * side + x] - flow[y * side + x - along];
  for (int y = 2; y < side - 1; y++)
    for (int x = 2; x < side - 1; x++)
      q[y * side + x] += weight * rate[y * side + x];
}
static void both_ways(double *q, double weight) {
  transport(q, 1, weight), transport(q, side, weight);
}
static void stage(double *a, double *b, double *c, double weight) {
  both_ways(a, weight), both_ways(b, weight), both_ways(c, weight);
}

int main(void) {
  side = opaque(64);
  double *a = random_f64(side * side), *b = random_f64(side * side),
         *c = random_f64(side * side);
  flow = calloc(side * side, sizeof *flow),
  rate = calloc(side * side, sizeof *rate);

  enter_gpu();
  stage(a, b, c, 0.03), stage(a, b, c, 0.05), stage(a, b, c, 0.07);
  stage(a, b, c, 0.11), stage(a, b, c, 0.13), stage(a, b, c, 0.17);
  exit_gpu();

  check_f64("a", a, side * side), check_f64("b", b, side * side),
      check_f64("c", c, side * side);
  return !(a[side * side / 2 + 9] > 0 && a[side * side / 2 + 9] < 1);
}
