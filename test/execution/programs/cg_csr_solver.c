// Conjugate gradients on a CSR struct, built from small helpers, with work
// vectors allocated and freed in the region.
//
// RUN: %differential %s --parallel --at-most bytes_to_device=2360000 \
// RUN:   --at-most bytes_from_device=990000

#include "check.h"
#include <math.h>
#include <offload.h>
#include <string.h>

typedef struct {
  int n, *start, *col;
  double *val;
} csr;

static void spmv(const csr *a, const double *x, double *y) {
  for (int i = 0; i < a->n; i++) {
    y[i] = 0.0;
    for (int k = a->start[i]; k < a->start[i + 1]; k++)
      y[i] += a->val[k] * x[a->col[k]];
  }
}
static double dot(int n, const double *x, const double *y) {
  double s = 0.0;
  for (int i = 0; i < n; i++)
    s += x[i] * y[i];
  return s;
}
static void combine(int n, double *out, const double *x, double factor,
                    const double *y) {
  for (int i = 0; i < n; i++)
    out[i] = x[i] + factor * y[i];
}

static int solve(const csr *a, const double *b, double *x, double tol) {
  int n = a->n, it;
  double *r = malloc(n * sizeof *r), *p = malloc(n * sizeof *p),
         *q = malloc(n * sizeof *q);
  spmv(a, x, q);
  combine(n, r, b, -1.0, q);
  memcpy(p, r, n * sizeof *p);
  double rr = dot(n, r, r), goal = tol * sqrt(dot(n, b, b));
  for (it = 0; it < 200; it++) {
    if (sqrt(rr) < goal)
      break;
    spmv(a, p, q);
    double alpha = rr / dot(n, p, q), previous = rr;
    combine(n, x, x, alpha, p);
    combine(n, r, r, -alpha, q);
    rr = dot(n, r, r);
    combine(n, p, r, rr / previous, p);
  }
  free(r), free(p), free(q);
  return it;
}

int main(void) {
  int side = opaque(120), n = side * side, nnz = 0;
  csr a = {n, malloc((n + 1) * sizeof(int)), malloc(5 * n * sizeof(int)),
           malloc(5 * n * sizeof(double))};
  for (int i = 0; i < n; i++) {
    a.start[i] = nnz;
    int around[5] = {i - side, i % side ? i - 1 : -1, i,
                     (i + 1) % side ? i + 1 : -1, i + side};
    for (int k = 0; k < 5; k++) {
      if (around[k] < 0 || around[k] >= n)
        continue;
      a.col[nnz] = around[k];
      a.val[nnz++] = k == 2 ? 4.1 + 0.5 * random_unit() : -1.0;
    }
  }
  a.start[n] = nnz;
  double *b = random_f64(n), *x = calloc(n, sizeof *x);

  enter_gpu();
  int iterations = solve(&a, b, x, 1e-8);
  exit_gpu();

  printf("%d unknowns, %d iterations\n", n, iterations);
  check_f64("x", x, n);
  return 0;
}
