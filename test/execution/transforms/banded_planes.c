// Each plane of a grid solves four banded systems for each of its lines, in
// work arrays that all planes share. The body is long, and its sizes are
// globals that look unrelated, so the analysis needs more than the budget of a
// short nest. The planes are parallel: one launch will do.
//
// RUN: %differential %s --levels 2 --parallel --at-most launches=4

#include <offload.h>

#include "check.h"
#include <string.h>

enum { Side = 20 };
int planes, lines, inner, points;
double grid[Side][Side][Side][4], speed[Side];
double band0[Side][Side][5], band1[Side][Side][5], band2[Side][Side][5],
    band3[Side][Side][5];

#define FILL(band, c)                                                          \
  for (int l = 1; l <= lines; ++l)                                             \
    for (int d = 0; d < 5; ++d)                                                \
      band[l][0][d] = band[l][inner + 1][d] = d == 2;                          \
  for (int l = 1; l <= lines; ++l) {                                           \
    for (int x = 0; x < points; ++x)                                           \
      speed[x] = 0.25 * grid[p][l][x][c];                                      \
    for (int x = 1; x <= inner; ++x) {                                         \
      band[l][x][0] = band[l][x][4] = 0.125;                                   \
      band[l][x][1] = speed[x - 1];                                            \
      band[l][x][3] = speed[x + 1];                                            \
      band[l][x][2] = 4;                                                       \
    }                                                                          \
  }                                                                            \
  for (int l = 1; l <= lines; ++l) {                                           \
    band[l][1][2] += 0.5;                                                      \
    band[l][2][1] -= 0.5;                                                      \
    band[l][points - 3][3] -= 0.5;                                             \
    band[l][points - 2][2] += 0.5;                                             \
  }

#define ELIMINATE(band, c, x, below)                                           \
  {                                                                            \
    double ratio = band[l][x + below][2 - below] / band[l][x][2];              \
    band[l][x + below][3 - below] -= ratio * band[l][x][3];                    \
    band[l][x + below][4 - below] -= ratio * band[l][x][4];                    \
    grid[p][l][x + below][c] -= ratio * grid[p][l][x][c];                      \
  }

#define SOLVE(band, c)                                                         \
  for (int l = 1; l <= lines; ++l)                                             \
    for (int x = 0; x < points - 2; ++x) {                                     \
      ELIMINATE(band, c, x, 1);                                                \
      ELIMINATE(band, c, x, 2);                                                \
    }                                                                          \
  for (int l = 1; l <= lines; ++l)                                             \
    ELIMINATE(band, c, points - 2, 1);                                         \
  for (int l = 1; l <= lines; ++l)                                             \
    for (int x = points - 3; x >= 0; --x)                                      \
      grid[p][l][x][c] =                                                       \
          (grid[p][l][x][c] - band[l][x][3] * grid[p][l][x + 1][c] -           \
           band[l][x][4] * grid[p][l][x + 2][c]) /                             \
          band[l][x][2];

int main(void) {
  enum { Cells = Side * Side * Side * 4 };
  memcpy(grid, random_f64(Cells), sizeof grid);
  planes = opaque(Side), lines = opaque(Side - 2);
  inner = opaque(Side - 2), points = opaque(Side);
  enter_gpu();
  for (int p = 0; p < planes; ++p) {
    FILL(band0, 0);
    FILL(band1, 1);
    FILL(band2, 2);
    FILL(band3, 3);
    SOLVE(band0, 0);
    SOLVE(band1, 1);
    SOLVE(band2, 2);
    SOLVE(band3, 3);
  }
  exit_gpu();
  check_f64("grid", &grid[0][0][0][0], Cells);
}
