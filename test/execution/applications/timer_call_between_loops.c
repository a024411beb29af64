// Each phase is timed with the program's own stopwatch, from stopwatch.c, which touches none of the arrays.
//
// RUN: %differential %s --parallel \
// RUN:   --at-most bytes_to_device=1000000 \
// RUN:   --at-most bytes_from_device=1000000 \
// RUN:   --plugin-flags=-flto \
// RUN:   --also %S/Inputs/timer_call_between_loops/stopwatch.c

#include "check.h"
#include <offload.h>

void stopwatch_on(int phase);
void stopwatch_off(int phase);
int stopwatch_laps(int phase);

int main(void) {
  int n = opaque(50000);
  double *place = random_f64(n), *speed = random_f64(n);

  enter_gpu();
  for (int step = 0; step < 25; step++) {
    stopwatch_on(0);
    for (int i = 0; i < n; i++)
      speed[i] -= 0.01 * place[i];
    stopwatch_off(0);
    stopwatch_on(1);
    for (int i = 0; i < n; i++)
      place[i] += 0.01 * speed[i];
    stopwatch_off(1);
  }
  exit_gpu();

  check_f64("place", place, n);
  return stopwatch_laps(0) != 25 || stopwatch_laps(1) != 25;
}
