// The usual CPU-time stopwatch, defined right here. It writes one local struct.
//
// RUN: %differential %s --parallel \
// RUN:   --at-most bytes_to_device=500000 \
// RUN:   --at-most bytes_from_device=500000

#include "check.h"
#include <offload.h>
#include <sys/resource.h>

static long used_microseconds(void) {
  struct rusage so_far;
  getrusage(RUSAGE_SELF, &so_far);
  return so_far.ru_utime.tv_sec * 1000000 + so_far.ru_utime.tv_usec;
}

int main(void) {
  int n = opaque(50000);
  double *population = random_f64(n);
  long spent = 0;

  enter_gpu();
  for (int year = 0; year < 30; year++) {
    spent -= used_microseconds();
    for (int i = 0; i < n; i++)
      population[i] *= 2 * (1 - population[i]);
    spent += used_microseconds();
  }
  exit_gpu();

  check_f64("population", population, n);
  return spent < 0 || !(population[0] > 0.499 && population[0] < 0.501);
}
