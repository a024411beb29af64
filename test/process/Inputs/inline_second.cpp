#include "scale.h"

// Through a pointer, so that the linker must also choose between two bodies.
long (*volatile outOfLine)(std::vector<int> &, int) = scale;

long scaleElsewhere(std::vector<int> &values) {
  long first = scale(values, 5);
  return first + outOfLine(values, 7);
}
