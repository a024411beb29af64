// Column means and deviations, then a correlation matrix that is mirrored as it is filled.
//
// RUN: %differential %s --parallel --levels 2

#include "check.h"
#include <math.h>
#include <offload.h>

static void correlate(int n, int m, double data[n][m], double r[m][m],
                      double *mean, double *spread) {
  enter_gpu();
  for (int j = 0; j < m; ++j) {
    mean[j] = 0;
    for (int i = 0; i < n; ++i)
      mean[j] += data[i][j];
    mean[j] /= n;
  }
  for (int j = 0; j < m; ++j) {
    spread[j] = 0;
    for (int i = 0; i < n; ++i)
      spread[j] += pow(data[i][j] - mean[j], 2);
    spread[j] = spread[j] < 1e-9 ? 1 : sqrt(spread[j]);
  }
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j)
      data[i][j] = (data[i][j] - mean[j]) / spread[j];
  for (int i = 0; i < m; ++i) {
    r[i][i] = 1;
    for (int j = i + 1; j < m; ++j) {
      r[i][j] = 0;
      for (int k = 0; k < n; ++k)
        r[i][j] += data[k][i] * data[k][j];
      r[j][i] = r[i][j];
    }
  }
  exit_gpu();
}

int main(void) {
  int n = opaque(90), m = opaque(71);
  double *r = random_f64(m * m);
  correlate(n, m, (void *)random_f64(n * m), (void *)r, random_f64(m),
            random_f64(m));
  check_f64("r", r, m * m);
}
