// Global counters, tiles written by hand, tables of rows and local arrays.
// RUN: %differential %s --parallel --levels 2
#include "check.h"
#include <math.h>
#include <offload.h>
#include <string.h>
#define N 48
int i, j, k;
double A[N][N], B[N][N], sum;
static struct {
  int n;
  double x[999], y[999], e;
} S;
static unsigned long rng(unsigned long *s) {
  *s ^= *s << 13;
  *s ^= *s >> 7;
  return *s ^= *s << 17;
}
int main() {
  int n = opaque(N), M = n * n, bs = opaque(8);
  double *a = random_f64(M), *b = random_f64(M), *c = calloc(M, 8),
         *buf[2] = {a, b};
  S.n = opaque(999);
  for (i = 0; i < N; i++)
    for (j = 0; j < N; j++)
      A[i][j] = random_unit();
  double ***g = malloc(8 * 8);
  for (i = 0; i < 8; i++) {
    g[i] = malloc(64);
    for (j = 0; j < 8; j++)
      g[i][j] = random_f64(n);
  }
  char *txt = malloc(M + 1);
  for (i = 0; i < M; i++)
    txt[i] = 'a' + random_u32() % 3;
  txt[M] = 0;
  int *o = calloc(M, 4), cnt = 0, hits = 0, primes = 0;
  enter_gpu();
  for (i = 0; i < n; i++)
    for (j = 0; j < n; j++) {
      sum = 0;
      for (k = 0; k < n; k++)
        sum += A[i][k] * A[k][j];
      B[i][j] = sum;
    }
  for (int ii = 0; ii < n; ii += bs)
    for (int jj = 0; jj < n; jj += bs)
      for (int p = ii; p < ii + bs && p < n; p++)
        for (int q = jj; q < jj + bs && q < n; q++)
          c[q * n + p] = a[p * n + q];
  for (int ii = 0; ii < n; ii += 16)
    for (int kk = 0; kk < n; kk += 16)
      for (int jj = 0; jj < n; jj += 16)
        for (int p = ii; p < (ii + 16 < n ? ii + 16 : n); p++)
          for (int r = kk; r < (kk + 16 < n ? kk + 16 : n); r++)
            for (int q = jj; q < (jj + 16 < n ? jj + 16 : n); q++)
              c[p * n + q] += a[p * n + r] * b[r * n + q];
  for (int t = 0; t < 4; t++)
    for (int p = 1; p < M - 1; p++)
      buf[(t + 1) & 1][p] = .5 * (buf[t & 1][p - 1] + buf[t & 1][p + 1]);
  for (int p = 0; p < S.n; p++) {
    S.x[p] = p;
    S.y[p] = S.x[p] * 2;
    S.e += S.y[p];
  }
  for (int p = 0; p < 8; p++)
    for (int q = 0; q < 8; q++)
      for (int r = 0; r < n; r++)
        g[p][q][r] *= p + q;
  for (int p = 0; p + 3 <= M; p++) {
    int q = 0;
    while (q < 3 && txt[p + q] == "abc"[q])
      q++;
    if (q == 3)
      o[cnt++] = p;
  }
  for (int p = 0; p < M; p++) {
    unsigned long s = p * 77777777777UL + 1;
    for (int q = 0; q < 9; q++)
      hits += rng(&s) & 1;
  }
  for (int p = 2; p < M; p++) {
    int ok = 1;
    for (int q = 2; q * q <= p; q++)
      if (p % q == 0) {
        ok = 0;
        break;
      }
    primes += ok;
  }
  {
    double *d = c;
    for (int p = 0; p < n; p++)
      for (int q = 0; q < n; q++)
        *d++ += p - q;
  }
  for (int p = 0; p < n; p++)
    memcpy(b + p * n, a + (n - 1 - p) * n, n * sizeof *a);
  for (int p = 0; p < n; p++) {
    double t[n];
    for (int q = 0; q < n; q++)
      t[q] = a[p * n + q];
    for (int q = 0; q < n; q++)
      a[p * n + q] = t[n - 1 - q];
  }
  for (int p = 0; p < n; p++) {
    double t[5];
    int m = 0;
    for (int q = 0; q < 5; q++) {
      double v = a[p * n + q];
      int r = m++;
      for (; r && t[r - 1] > v; r--)
        t[r] = t[r - 1];
      t[r] = v;
    }
    b[p] = t[2];
  }
  for (int p = 0; p < n; p++)
    for (int q = 0; q <= p; q++)
      c[p * (p + 1) / 2 + q] += a[p * n + q];
  exit_gpu();
  printf("%d %d %d %d %d %d\n", cnt, hits, primes, i, j, k);
  check_f64("B", B[0], N * N);
  check_f64("c", c, M);
  check_f64("a", a, M);
  check_f64("b", b, M);
  check_f64("S", S.x, 1999);
  check_f64("g", g[3][4], n);
  check_bytes("o", o, 4 * cnt);
}
