#include "plate.h"

#include <stdlib.h>

void advance(struct Plate *plate, int step) {
  int n = plate->side;
  double *u = plate->now;
  for (int i = 1; i < n - 1; ++i)
    for (int j = 1; j < n - 1; ++j) {
      int at = i * n + j;
      double around = u[at - n] + u[at + n] + u[at - 1] + u[at + 1];
      unsigned noise = rand();
      double draught = (noise >> 8) % 101 / 100.0 - 0.5;
      plate->next[at] = (u[at] + around) / 5 + heating(u[at]) + draught;
    }
  plate->now = plate->next;
  plate->next = u;
}

double mean_temperature(const struct Plate *plate) {
  int cells = plate->side * plate->side;
  double sum = 0;
  for (int at = 0; at < cells; ++at)
    sum += plate->now[at];
  return sum / cells;
}
