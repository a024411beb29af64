// One statement is parallel in i, the other in j: the nest must be split.
//
// RUN: %differential %s --parallel --at-most launches=6

#include <offload.h>

#include "check.h"

void margins(int m, int n, const double *table, double *rows, double *columns) {
  enter_gpu();
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n; ++j) {
      rows[i] += table[i * n + j];
      columns[j] += table[i * n + j];
    }
  exit_gpu();
}

int main(void) {
  int m = opaque(300), n = opaque(410);
  double *rows = random_f64(m), *columns = random_f64(n);
  margins(m, n, random_f64(m * n), rows, columns);
  check_f64("rows", rows, m);
  check_f64("columns", columns, n);
}
