// Wavefronts of tiles, at sizes around a tile's side.
// RUN: %differential %s --parallel --levels 2
// RUN: %offload-cc -c %s -o %t.o -Rpass=offload 2>&1 | FileCheck %s
#include "check.h"
#include <offload.h>

#define FOR(i, first, end) for (int i = first; i < end; i++)
#define NEST(name, ...)                                                        \
  void name(int n, int m, unsigned a[n][m]) {                                  \
    enter_gpu();                                                               \
    __VA_ARGS__;                                                               \
    exit_gpu();                                                                \
  }

// clang-format off
// CHECK: :[[#@LINE+1]]:{{.*}} diagonals of tiles
NEST(square, FOR(i, 1, n) FOR(j, 1, m) a[i][j] += 3 * a[i - 1][j] ^ a[i][j - 1])
// CHECK: :[[#@LINE+1]]:{{.*}} diagonals of tiles
NEST(skewed, FOR(i, 1, n) FOR(j, 1, m - 1) a[i][j] += 3 * a[i - 1][j + 1] ^ a[i][j - 1])
// CHECK: :[[#@LINE+1]]:{{.*}} diagonals of tiles
NEST(backward, for (int i = n - 2; i >= 0; --i) FOR(j, i + 1, m) a[i][j] += 3 * a[i + 1][j] ^ a[i][j - 1])
// CHECK: :[[#@LINE+1]]:{{.*}} diagonals of tiles
NEST(withEdge, FOR(i, 1, n) { a[i][0] = i; FOR(j, 1, m) a[i][j] += 3 * a[i - 1][j] ^ a[i][j - 1]; })
// Tiles would have to lean too far.
// CHECK: :[[#@LINE+1]]:{{.*}} (reordered)
NEST(steep, FOR(i, 1, n) FOR(j, 1, m - 5) a[i][j] += 3 * a[i - 1][j + 5] ^ a[i][j - 1])
// clang-format on

int main(void) {
  void (*nests[])(int, int, unsigned[*][*]) = {square, skewed, backward,
                                               withEdge, steep};
  const int sides[] = {1, 2, 16, 17, 18, 33, 100};
  FOR(nest, 0, 5) FOR(row, 0, 7) FOR(column, 0, 7) {
    int n = sides[row], m = sides[column], *a = random_ints(n * m, 999);
    nests[nest](n, m, (void *)a);
    check_bytes("a", a, n * m * sizeof *a);
    free(a);
  }
}
