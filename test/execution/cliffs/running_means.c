// The update of a k-means is serial, with a few coordinates in each step. The
// assignment beside it stays parallel in every round.
//
// RUN: %differential %s --parallel --at-least launches=6 --at-most launches=50

#include "check.h"
#include <offload.h>

int main(void) {
  int n = opaque(2000), k = opaque(4), axes = opaque(6),
      *label = random_ints(n, 1);
  int *count = random_ints(k, 1);
  double *point = random_f64(n * axes), *centre = random_f64(k * axes);
  enter_gpu();
  for (int round = 0; round < 6; ++round) {
    for (int i = 0; i < n; ++i) {
      double best = 1e9;
      for (int c = 0; c < k; ++c) {
        double square = 0;
        for (int d = 0; d < axes; ++d) {
          double apart = point[i * axes + d] - centre[c * axes + d];
          square += apart * apart;
        }
        if (square < best)
          best = square, label[i] = c;
      }
    }
    for (int i = 0; i < n; ++i) { // may be serial
      int c = label[i], members = ++count[c] + rand() % 2;
      for (int d = 0; d < axes; ++d)
        centre[c * axes + d] +=
            (point[i * axes + d] - centre[c * axes + d]) / members;
    }
  }
  exit_gpu();
  check_f64("centre", centre, k * axes);
}
