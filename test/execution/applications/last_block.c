// Each line treats its last block apart, through 144 offsets that differ by
// constants. They must not take a kernel argument each.
//
// RUN: %differential %s --parallel --levels 2

#include "check.h"
#include <offload.h>
#include <string.h>

#define CELL(r, c) line[last][r][c] += line[0][c][r] * (r + 1);
#define FOUR(r, c) CELL(r, c) CELL(r, c + 1) CELL(r, c + 2) CELL(r, c + 3)
#define ROW(r) FOUR(r, 0) FOUR(r, 4) FOUR(r, 8)
#define ROWS(r) ROW(r) ROW(r + 1) ROW(r + 2) ROW(r + 3)

int main(void) {
  int lines = opaque(300), last = opaque(2);
  int *blocks = random_ints(lines * 3 * 144, 100);
  static int line[3][12][12];
  enter_gpu();
  for (int k = 0; k < lines; ++k) {
    memcpy(line, blocks + k * 3 * 144, sizeof line);
    ROWS(0) ROWS(4) ROWS(8);
    memcpy(blocks + k * 3 * 144, line, sizeof line);
  }
  exit_gpu();
  check_bytes("blocks", blocks, lines * 3 * 144 * sizeof *blocks);
}
