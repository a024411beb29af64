// Statements that a remainder of a counter selects, on each axis of a grid.
// RUN: %differential %s --parallel --levels 2
#include "check.h"
#include <offload.h>

static unsigned halvings(unsigned x) {
  unsigned steps = 0;
  for (; x > 1 && steps < 20; x /= 2)
    ++steps;
  return steps;
}

#define NEST(name, test)                                                       \
  void name(int n, int m, int ld, int gap, int *a, int *b, int *out) {         \
    enter_gpu();                                                               \
    for (int i = 1; i < n; ++i)                                                \
      for (int j = 0; j < m; ++j)                                              \
        if (test)                                                              \
          out[i * m + j] = a[(n - 1 - i) * ld + j] + b[i * gap];               \
        else                                                                   \
          out[i * m + j] = b[i * m + m - 1 - j] + halvings(b[j * gap]);        \
    exit_gpu();                                                                \
  }

NEST(byRow, i % 3 == 1)
NEST(byColumn, j % 4 == 0)
NEST(byBoth, (i + j) % 3 != 2)

int main(void) {
  enum { Size = 4000 };
  int *a = random_ints(Size, 999), *b = random_ints(Size, 999);
  int *out = random_ints(Size, 999);
  for (int m = 12; m < 16; ++m) {
    byRow(opaque(50), m, 20, 2, a, b, out);
    check_bytes("row", out, Size * sizeof *out);
    byColumn(opaque(50), m, 20, 2, a, b, out);
    check_bytes("column", out, Size * sizeof *out);
    byBoth(opaque(50), m, 20, 2, a, b, out);
    check_bytes("both", out, Size * sizeof *out);
  }
}
