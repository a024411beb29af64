// Textbook nests, few of which are parallel as written.
// RUN: %differential %s --parallel --levels 2
#include "check.h"
#include <math.h>
#include <offload.h>
#include <string.h>
#define R(...)                                                                 \
  enter_gpu();                                                                 \
  __VA_ARGS__;                                                                 \
  exit_gpu();
#define F(i, a, b) for (int i = a; i < b; i++)
void atax(int m, int n, double A[m][n], double *x, double *y, double *t) {
  R(F(i, 0, n) y[i] = 0; F(i, 0, m) {
    t[i] = 0;
    F(j, 0, n) t[i] += A[i][j] * x[j];
    F(j, 0, n) y[j] += A[i][j] * t[i];
  })
}
void chol(int n, double A[n][n]) {
  R(F(i, 0, n) {
    F(j, 0, i) {
      F(k, 0, j) A[i][j] -= A[i][k] * A[j][k];
      A[i][j] /= A[j][j];
    }
    F(k, 0, i) A[i][i] -= A[i][k] * A[i][k];
    A[i][i] = sqrt(A[i][i]);
  })
}
void lu(int n, double A[n][n]) {
  R(F(i, 0, n) {
    F(j, 0, i) {
      F(k, 0, j) A[i][j] -= A[i][k] * A[k][j];
      A[i][j] /= A[j][j];
    }
    F(j, i, n) F(k, 0, i) A[i][j] -= A[i][k] * A[k][j];
  })
}
void gs(int m, int n, double A[m][n], double Rr[n][n], double Q[m][n]) {
  R(F(k, 0, n) {
    double s = 0;
    F(i, 0, m) s += A[i][k] * A[i][k];
    Rr[k][k] = sqrt(s);
    F(i, 0, m) Q[i][k] = A[i][k] / Rr[k][k];
    F(j, k + 1, n) {
      Rr[k][j] = 0;
      F(i, 0, m) Rr[k][j] += Q[i][k] * A[i][j];
      F(i, 0, m) A[i][j] -= Q[i][k] * Rr[k][j];
    }
  })
}
void floyd(int n, int p[n][n]) {
  R(F(k, 0, n) F(i, 0, n) F(j, 0, n) p[i][j] =
        p[i][j] < p[i][k] + p[k][j] ? p[i][j] : p[i][k] + p[k][j];)
}
void seidel(int T, int n, double A[n][n]) {
  R(F(t, 0, T) F(i, 1, n - 1) F(j, 1, n - 1) A[i][j] =
        (A[i - 1][j - 1] + A[i - 1][j] + A[i - 1][j + 1] + A[i][j - 1] +
         A[i][j] + A[i][j + 1] + A[i + 1][j - 1] + A[i + 1][j] +
         A[i + 1][j + 1]) /
        9;)
}
#define MX(a, b) ((a) >= (b) ? (a) : (b))
void nuss(int n, int *s, int t[n][n]) {
  R(for (int i = n - 1; i >= 0; i--) F(j, i + 1, n) {
    if (j - 1 >= 0)
      t[i][j] = MX(t[i][j], t[i][j - 1]);
    if (i + 1 < n)
      t[i][j] = MX(t[i][j], t[i + 1][j]);
    if (j - 1 >= 0 && i + 1 < n) {
      if (i < j - 1)
        t[i][j] = MX(t[i][j], t[i + 1][j - 1] + (s[i] + s[j] == 3));
      else
        t[i][j] = MX(t[i][j], t[i + 1][j - 1]);
    }
    F(k, i + 1, j) t[i][j] = MX(t[i][j], t[i][k] + t[k + 1][j]);
  })
}
void symm(int m, int n, double C[m][n], double A[m][m], double B[m][n]) {
  R(F(i, 0, m) F(j, 0, n) {
    double t = 0;
    F(k, 0, i) {
      C[k][j] += B[i][j] * A[i][k];
      t += B[k][j] * A[i][k];
    }
    C[i][j] = .5 * C[i][j] + B[i][j] * A[i][i] + t;
  })
}
void trmm(int m, int n, double A[m][m], double B[m][n]) {
  R(F(i, 0, m) F(j, 0, n) {
    F(k, i + 1, m) B[i][j] += A[k][i] * B[k][j];
    B[i][j] *= 1.5;
  })
}
void cov(int m, int n, double d[n][m], double c[m][m], double *u) {
  R(
      F(j, 0, m) {
        u[j] = 0;
        F(i, 0, n) u[j] += d[i][j];
        u[j] /= n;
      } F(i, 0, m) F(j, i, m) {
        c[i][j] = 0;
        F(k, 0, n) c[i][j] += d[k][i] * d[k][j];
        c[i][j] /= n - 1;
        c[j][i] = c[i][j];
      })
}
void tri(int n, double L[n][n], double *x, double *b) {
  R(
      F(i, 0, n) {
        x[i] = b[i];
        F(j, 0, i) x[i] -= L[i][j] * x[j];
        x[i] /= L[i][i];
      } for (int i = n - 1; i >= 0; i--) {
        double w = x[i];
        F(j, i + 1, n) w -= L[i][j] * b[j];
        b[i] = w / L[i][i];
      })
}
void durbin(int n, double *r, double *y) {
  double z[n], al = -r[0] / 99, be = 1;
  y[0] = al;
  R(F(k, 1, n) {
    be *= 1 - al * al;
    double s = 0;
    F(i, 0, k) s += r[k - i - 1] * y[i];
    al = -(r[k] + s) / be / 99;
    F(i, 0, k) z[i] = y[i] + al * y[k - i - 1];
    F(i, 0, k) y[i] = z[i];
    y[k] = al;
  })
}
void doit(int a, int n, double A[a][a][n], double C[n][n], double *s) {
  R(F(r, 0, a) F(q, 0, a) {
    F(p, 0, n) {
      s[p] = 0;
      F(k, 0, n) s[p] += A[r][q][k] * C[k][p];
    }
    F(p, 0, n) A[r][q][p] = s[p];
  })
}
void adi(int T, int n, double u[n][n], double v[n][n], double p[n][n],
         double q[n][n]) {R(
F(t,0,T){F(i,1,n-1){v[0][i]=1;p[i][0]=0;q[i][0]=v[0][i];F(j,1,n-1){
    p[i][j] = -.2 / (.1 * p[i][j - 1] + 2);
    q[i][j] = (u[j][i - 1] + u[j][i] - u[j][i + 1] - .1 * q[i][j - 1]) /
              (.1 * p[i][j - 1] + 2);}
v[n-1][i]=1;for(int j=n-2;j>=1;j--)v[j][i]=p[i][j]*v[j+1][i]+q[i][j];
}
F(i, 1, n - 1) {
  u[i][0] = 1;
  F(j, 1, n - 1) q[i][j] = (v[i - 1][j] + v[i + 1][j] - q[i][j - 1]) / 3;
  for (int j = n - 2; j >= 1; j--)
    u[i][j] = .1 * u[i][j + 1] + q[i][j];
}
})
}
void gauss(size_t n, double *a) {
  R(for (size_t k = 0; k < n; k++) {
    size_t b = k;
    for (size_t i = k + 1; i < n; i++)
      if (fabs(a[i * n + k]) > fabs(a[b * n + k]))
        b = i;
    for (size_t j = 0; j < n; j++) {
      double t = a[k * n + j];
      a[k * n + j] = a[b * n + j];
      a[b * n + j] = t;
    }
    for (size_t i = k + 1; i < n; i++) {
      double f = a[i * n + k] / a[k * n + k];
      for (size_t j = k; j < n; j++)
        a[i * n + j] -= f * a[k * n + j];
    }
  })
}
void knap(int m, int W, int *w, int *v, int *t) {
  R(F(i, 1, m) F(c, 0, W) {
    int b = t[(i - 1) * W + c];
    if (c >= w[i] && t[(i - 1) * W + c - w[i]] + v[i] > b)
      b = t[(i - 1) * W + c - w[i]] + v[i];
    t[i * W + c] = b;
  })
}
void chain(int n, int *d, int c[n][n]) {
  R(F(l, 1, n) F(i, 0, n - l) {
    int j = i + l;
    c[i][j] = 1 << 30;
    F(k, i, j) {
      int q = c[i][k] + c[k + 1][j] + d[i] * d[k] * d[j];
      if (q < c[i][j])
        c[i][j] = q;
    }
  })
}
void sat(int n, int *a) {
  R(F(i, 1, n) F(j, 1, n) a[i * n + j] +=
    a[(i - 1) * n + j] + a[i * n + j - 1] - a[(i - 1) * n + j - 1];
    F(i, 0, n) F(j, i + 1, n) {
      int t = a[i * n + j];
      a[i * n + j] = a[j * n + i];
      a[j * n + i] = t;
    })
}
void rb(int T, int n, double *u) {
  R(F(t, 0, T) F(c, 0, 2)
        F(i, 1, n - 1) for (int j = 1 + (i + c) % 2; j < n - 1; j += 2)
            u[i * n + j] = .25 * (u[(i - 1) * n + j] + u[(i + 1) * n + j] +
                                  u[i * n + j - 1] + u[i * n + j + 1]);)
}
int main(void) {
  int n = opaque(60), N = n * n;
#define D (void *)random_f64(N)
  double *a, *y = D;
  int *k;
#define SPD                                                                    \
  a = D;                                                                       \
  F(i, 0, n) a[i * n + i] += n;
#define C(x) check_f64(#x, x, N);
  atax(n, n, D, D, y, D);
  C(y) SPD chol(n, (void *)a);
  C(a) SPD lu(n, (void *)a);
  C(a) SPD gs(n, n, (void *)a, D, (void *)y);
  C(y)
#define K(call)                                                                \
  k = random_ints(N, 50);                                                      \
  call;                                                                        \
  check_bytes("k", k, 4 * N);
  K(floyd(n, (void *)k))
  K(nuss(n, random_ints(n, 4), (void *)k))
  K(knap(n, n, random_ints(n, 9), random_ints(n, 9), k))
  K(chain(n, random_ints(n, 9), (void *)k))
  K(sat(n, k)) seidel(3, n, (void *)a);
  C(a) symm(n, n, (void *)a, D, D);
  C(a) trmm(n, n, D, (void *)a);
  C(a) cov(n, n, D, (void *)a, D);
  C(a) SPD tri(n, (void *)a, D, y);
  C(y)
  durbin(n, D, y);
  C(y) doit(opaque(7), n, (void *)a, D, D);
  C(a) adi(3, n, (void *)a, D, D, D);
  C(a) a = D;
  gauss(n, a);
  check_f64("g", a, n);
  a = D;
  rb(3, n, a);
  C(a)
}
