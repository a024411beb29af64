#include "plate.h"

#include <math.h>

double heating(double temperature) {
  return 40 * exp(-2000 / temperature) - 1e-3 * pow(temperature / 300, 4.5);
}
