// The outer loop really is serial: visits to one account collide. Its run-time
// test says so, which is right.
//
// RUN: %differential %s --serial conflicting-iterations --at-most launches=50

#include "check.h"
#include <offload.h>

int main(void) {
  int visits = opaque(5000), accounts = opaque(40), width = opaque(8);
  int *account = random_ints(visits, accounts);
  double *sample = random_f64((size_t)visits * width),
         *trend = calloc(accounts * width, sizeof *trend);

  enter_gpu();
  for (int v = 0; v < visits; v++)
    for (int k = 0; k < width; k++)
      trend[account[v] * width + k] =
          0.9 * trend[account[v] * width + k] + 0.1 * sample[v * width + k];
  exit_gpu();

  check_f64("trend", trend, accounts * width);
  return !(trend[0] > 0 && trend[0] < 1);
}
