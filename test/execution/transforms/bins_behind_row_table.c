// Adds each reading's spectrum to its station's row of a double ** table. On a
// flat array these are parallel bins.
//
// RUN: %differential %s --parallel --at-most launches=20

#include "check.h"
#include <offload.h>

int main(void) {
  int readings = opaque(3000), stations = opaque(7), bands = opaque(12);
  double *spectrum = random_f64((size_t)readings * bands),
         *block = calloc(stations * bands, sizeof *block);
  int *station = random_ints(readings, stations);
  double **total = malloc(stations * sizeof *total), lost = 0;
  for (int s = 0; s < stations; s++)
    total[s] = block + s * bands;

  enter_gpu();
  for (int r = 0; r < readings; r++)
    for (int b = 0; b < bands; b++)
      total[station[r]][b] += spectrum[r * bands + b];
  exit_gpu();

  check_f64("total", block, stations * bands);
  for (int i = 0; i < readings * bands; i++)
    lost += spectrum[i];
  for (int i = 0; i < stations * bands; i++)
    lost -= block[i];
  return lost * lost > 1e-10;
}
