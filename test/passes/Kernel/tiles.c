// Products with full and partial tiles, in several loop orders.
// RUN: %differential %s --parallel --levels 2
#include "check.h"
#include <offload.h>
#define R(...)                                                                 \
  enter_gpu();                                                                 \
  __VA_ARGS__;                                                                 \
  exit_gpu();
#define F(i, a, b) for (int i = a; i < b; i++)
void s(int n, float *a, float *b, float *c) {
  R(F(i, 0, n) F(j, 0, n) {
    float s = 0;
    F(k, 0, n) s += a[i * n + k] * b[k * n + j];
    c[i * n + j] = s;
  })
}
void d(int n, double *a, double *b, double *c) {
  R(F(i, 0, n) {
    F(j, 0, n) c[i * n + j] *= 2;
    F(k, 0, n) F(j, 0, n) c[i * n + j] += a[i * n + k] * b[k * n + j];
  })
}
void e(int n, double *a, double *b, double *c) {
  R(F(i, 0, n) F(j, 0, n) {
    c[i * n + j] = 0;
    F(k, 0, n) c[i * n + j] += a[i * n + k] * b[k * n + j];
  })
}
void t(int n, double *a, double *c) {
  R(F(i, 0, n) F(j, 0, i + 1) F(k, 0, n) c[i * n + j] +=
    a[i * n + k] * a[j * n + k];)
}
void m(int n, int *a, int *c) {
  R(F(i, 0, n) F(k, 0, n) F(j, 0, n) {
    int v = a[i * n + k] + a[k * n + j];
    c[i * n + j] = v < c[i * n + j] ? v : c[i * n + j];
  })
}
int main() {
  int n = opaque(301), N = n * n;
  float *f = random_f32(N);
  s(n, random_f32(N), random_f32(N), f);
  check_f32("f", f, N);
  double *c = random_f64(N), *a = random_f64(N);
  e(n, a, a, c);
  d(n, a, random_f64(N), c);
  t(n, a, c);
  check_f64("c", c, N);
  int *k = random_ints(N, 99);
  m(n, random_ints(N, 99), k);
  check_bytes("k", k, 4 * N);
}
