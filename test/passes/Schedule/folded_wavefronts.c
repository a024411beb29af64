// Wavefronts that also reduce. Their threads meet cells out of order, and ties
// must still fall as in the serial loops.
// RUN: %differential %s --parallel
// RUN: %emit-ir %s | %opt -passes='print<offload-plan>' -disable-output \
// RUN:   | FileCheck %s
// RUN: %if opencl %{ %differential %s --parallel --levels 2 \
// RUN:   --devices opencl:0,opencl:1 --env 'POCL_DEVICES=cpu cpu' %}
#include "check.h"
#include <math.h>
#include <offload.h>

#define FOR(i, first, end) for (int i = first; i < end; i++)
static inline int max(int a, int b) { return a > b ? a : b; }

// CHECK-LABEL: in align:
// CHECK-NEXT: rescheduled
// CHECK-NEXT: 1 host loops, 1 axes
void align(int n, int m, const int *x, const int *y, int h[n][m]) {
  int best = 1, row = -1, column = -1, latest = 0, where = -1, zero = -1;
  unsigned long sum = 7;
  enter_gpu();
  FOR(i, 1, n) FOR(j, 1, m) {
    int s = h[i - 1][j - 1] + (x[i] == y[j] ? 1 : -9);
    s = max(max(s, 0), max(h[i - 1][j], h[i][j - 1]) - 9);
    h[i][j] = s = s % 3;
    if (s > best)
      best = s, row = i, column = j;
    if (s >= latest)
      latest = s, where = i * m + j;
    if (s == 0 && (i + j) % 7 == 0 && i * 3 < n)
      zero = i * m + j;
    sum += s;
  }
  exit_gpu();
  printf("%d %d %d, %d %d, %d, %lu\n", best, row, column, latest, where, zero,
         sum);
}

// CHECK-LABEL: in relax:
// CHECK-NEXT: rescheduled
// CHECK-NEXT: 1 host loops, 2 axes
void relax(int n, double u[n][n][n]) {
  double seen[2] = {1, 1};
  enter_gpu();
  for (int sweep = 0; sweep < 4 && seen[0] > 1e-9; ++sweep) {
    double squares = 0, largest = 0;
    FOR(i, 1, n - 1) FOR(j, 1, n - 1) FOR(k, 1, n - 1) {
      double around = u[i - 1][j][k] + u[i + 1][j][k] + u[i][j - 1][k] +
                      u[i][j + 1][k] + u[i][j][k - 1] + u[i][j][k + 1];
      double change = around / 6 - u[i][j][k];
      u[i][j][k] += change;
      squares += change * change;
      if (fabs(change) > largest)
        largest = fabs(change);
    }
    seen[0] = squares, seen[1] = largest;
  }
  exit_gpu();
  check_f64("residuals", seen, 2);
}

// The running sum is stored, so it would need the serial order.
// CHECK-NOT: in running:
long running(int n, int h[n][n]) {
  long sum = 0;
  enter_gpu();
  FOR(i, 1, n) FOR(j, 1, n) h[i][j] = (sum += h[i - 1][j] ^ h[i][j - 1]) & 15;
  exit_gpu();
  return sum;
}

int main(void) {
  const int sides[][2] = {{70, 203}, {203, 70}, {2, 9}, {1, 5}};
  FOR(each, 0, 4) {
    int n = opaque(sides[each][0]), m = sides[each][1];
    int *h = calloc(n * m, sizeof *h);
    align(n, m, random_ints(n, 4), random_ints(m, 4), (void *)h);
    check_bytes("h", h, n * m * sizeof *h);
  }
  int n = opaque(17);
  double *u = random_f64(n * n * n);
  relax(n, (void *)u);
  check_f64("u", u, n * n * n);
}
