// A Walsh transform of each row. The row is copied to a work array, and the
// stages bounce between that and a second one. Every row fills both before it
// reads them, but the stages' strides are powers of two.
//
// RUN: %differential %s --parallel --at-most launches=20

#include "check.h"
#include <offload.h>

static void stage(int length, int run, const double *from, double *to) {
  for (int group = 0; group < length / (2 * run); group++)
    for (int k = 0; k < run; k++) {
      double low = from[group * run + k],
             high = from[group * run + k + length / 2];
      to[2 * group * run + k] = low + high;
      to[2 * group * run + k + run] = low - high;
    }
}

int main(void) {
  int rows = opaque(300), bits = opaque(6), length = 1 << bits;
  double *signal = random_f64((size_t)rows * length), first = 0;
  double *ping = malloc(length * sizeof *ping),
         *pong = malloc(length * sizeof *pong);
  for (int i = 0; i < length; i++)
    first += signal[i];

  enter_gpu();
  for (int row = 0; row < rows; row++) {
    for (int i = 0; i < length; i++)
      ping[i] = signal[row * length + i];
    for (int bit = 0; bit < bits; bit += 2) {
      stage(length, 1 << bit, ping, pong);
      stage(length, 2 << bit, pong, ping);
    }
    for (int i = 0; i < length; i++)
      signal[row * length + i] = ping[i];
  }
  exit_gpu();

  check_f64("signal", signal, (size_t)rows * length);
  return (signal[0] - first) * (signal[0] - first) > 1e-18;
}
