#include "vectors.h"

void defect_of(int n, const double *x, const double *rhs, double *defect) {
  for (int i = 0; i < n; i++)
    defect[i] =
        rhs[i] - 4 * x[i] + (i ? x[i - 1] : 0) + (i + 1 < n ? x[i + 1] : 0);
}

void add_scaled(int n, double factor, const double *from, double *to) {
  for (int i = 0; i < n; i++)
    to[i] += factor * from[i];
}

double squared_length(int n, const double *v) {
  double total = 0;
  for (int i = 0; i < n; i++)
    total += v[i] * v[i];
  return total;
}
