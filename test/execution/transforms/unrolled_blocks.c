// A block-tridiagonal solve along each line, with its 4 x 4 blocks written out
// in full. The model takes such accesses in groups. With STALE, one entry of
// each block is left from the line before.
//
// RUN: %differential %s --parallel
// RUN: %differential %s --flags=-DSTALE --serial loop-carried-dependence

#include "check.h"
#include <offload.h>

#define ROW(F, r) F(r, 0) F(r, 1) F(r, 2) F(r, 3)
#define BLOCK(F) ROW(F, 0) ROW(F, 1) ROW(F, 2) ROW(F, 3)
#ifdef STALE
#define SKIPS(r, c) (r == 2 && c == 1)
#else
#define SKIPS(r, c) 0
#endif
#define FILL(r, c)                                                             \
  if (!SKIPS(r, c))                                                            \
    lhs[j][r][c] = u[i][j][r] * (c + 1) + u[i][j][c];
#define SWEEP(r, c) lhs[j][r][c] -= lhs[j - 1][c][r];
#define APPLY(r, c) rhs[i][j][r] += lhs[j][r][c] * rhs[i][j + 1][c];

enum { Length = 12 };
static unsigned lhs[Length][4][4];

int main(void) {
  int n = opaque(1500);
  unsigned (*u)[Length][4] = (void *)random_ints(n * Length * 4, 50);
  unsigned (*rhs)[Length][4] = (void *)random_ints(n * Length * 4, 50);
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    for (int j = 0; j < Length; ++j) {
      BLOCK(FILL)
    }
    for (int j = 1; j < Length; ++j) {
      BLOCK(SWEEP)
    }
    for (int j = Length - 2; j >= 0; --j) {
      BLOCK(APPLY)
    }
  }
  exit_gpu();
  check_bytes("rhs", rhs, n * sizeof *rhs);
  check_bytes("lhs", lhs, sizeof lhs);
}
