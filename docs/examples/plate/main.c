// usage: burn [SIDE]

#include "plate.h"

#include <stdio.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = argc > 1 ? atoi(argv[1]) : 256;
  if (n < 3 || n > 20000) {
    fprintf(stderr, "usage: %s [SIDE], from 3 to 20000\n", argv[0]);
    return 2;
  }
  struct Plate plate = {n, calloc(n * n, sizeof(double)),
                        calloc(n * n, sizeof(double))};
  if (!plate.now || !plate.next)
    return 1;
  for (int at = 0; at < n * n; ++at)
    plate.now[at] = plate.next[at] = at < n ? 900 : 300;

  for (int step = 1; step <= 400; ++step) {
    advance(&plate, step);
    if (step % 200 == 0)
      printf("step %d: %.1f K\n", step, mean_temperature(&plate));
  }
  free(plate.now);
  free(plate.next);
}
