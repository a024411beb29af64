// Lists of very different lengths index one large array. The short ones neither
// make the runtime learn its range again, nor take it off the device.
//
// RUN: %differential %s --parallel --levels=2 --at-most launches=290 \
// RUN:   --at-most bytes_to_device=3500000

#include "check.h"
#include <offload.h>

static void gather(const double *from, const int *list, double *to, int n) {
  for (int i = 0; i < n; ++i)
    to[i] = from[list[i]];
  for (int i = 0; i < n; ++i)
    to[i] += from[list[i] / 2];
  for (int i = 0; i < n; ++i)
    to[i] *= from[list[i] / 3];
}

int main(void) {
  int n = opaque(200000), parts = opaque(5), lengths[] = {5000, 9, 30, 12, 20};
  int *list = random_ints(5000, n);
  double *field = random_f64(n), *to = random_f64(5000);
  enter_gpu();
  for (int step = 0; step < 6; ++step)
    for (int part = 0; part < parts; ++part)
      for (int again = 0; again < 3; ++again)
        gather(field, list, to, lengths[part]);
  exit_gpu();
  check_f64("to", to, 5000);
}
