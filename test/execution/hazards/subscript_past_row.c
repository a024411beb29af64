// The inner subscript of a flat matrix leaves its row, so rows that look
// independent share elements.
//
// RUN: %differential %s --launched

#include "check.h"
#include <offload.h>

static void sweep(unsigned *m, int rows, int pitch, int first, int last) {
  enter_gpu();
  for (int i = 1; i < rows; ++i)
    for (int j = first; j < last; ++j)
      m[i * pitch + j] = m[i * pitch + j] * 31 + i;
  exit_gpu();
}

int main(void) {
  int rows = opaque(2100), pitch = opaque(24), size = (rows + 2) * pitch;
  int spans[][2] = {
      {0, pitch}, {0, pitch + 1}, {-1, pitch}, {3, 2 * pitch + 5}};
  unsigned *m = (unsigned *)random_ints(size, 1000);
  for (int k = 0; k < 4; ++k) {
    sweep(m, rows, pitch, spans[k][0], spans[k][1]);
    check_bytes("swept", m, size * sizeof *m);
  }

  // At j == 0 the left neighbour is the end of the row above.
  enter_gpu();
  for (int i = 1; i < rows; ++i)
    for (int j = 0; j < pitch; ++j)
      m[i * pitch + j] += m[i * pitch + j - 1] >> 1;
  exit_gpu();
  check_bytes("chained", m, size * sizeof *m);
}
