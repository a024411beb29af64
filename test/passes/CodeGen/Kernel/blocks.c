// Threads that take several points each, at every alignment and remainder.
// RUN: %differential %s --parallel --levels 2
// RUN: %emit-ir %s | %opt -passes='print<offload-mapping>' -disable-output \
// RUN:   | FileCheck %s
#include "check.h"
#include <offload.h>

#define FOR(i, first, end) for (int i = first; i < end; i++)
#define NEST(...)                                                              \
  enter_gpu();                                                                 \
  __VA_ARGS__;                                                                 \
  exit_gpu()

// CHECK-LABEL: in axpy:
// CHECK: x4: vector
void axpy(int n, float *x, float *y) { NEST(FOR(i, 0, n) y[i] += 3 * x[i]); }

// CHECK-LABEL: in neighbours:
// CHECK: x2: vector
void neighbours(int n, double *x, double *y) {
  NEST(FOR(i, 1, n - 1) y[i] = x[i - 1] + x[i] * x[i + 1]);
}

// CHECK-LABEL: in pixels:
// CHECK: x8: vector
void pixels(int n, unsigned char *rgb, unsigned char *grey) {
  NEST(FOR(i, 0, n) grey[i] =
           (rgb[3 * i] + rgb[3 * i + 1] + rgb[3 * i + 2]) / 3);
}

// CHECK-LABEL: in stencil:
// CHECK: for i0 x4: unrolled
void stencil(int n, int m, float u[n][m], float v[n][m]) {
  NEST(FOR(i, 1, n - 1) FOR(j, 1, m - 1) v[i][j] =
           u[i - 1][j] + u[i + 1][j] + u[i][j - 1] * u[i][j + 1]);
}

// CHECK-LABEL: in triangle:
// CHECK: for i0 x4: unrolled
void triangle(int n, int m, float u[n][m], float v[n][m]) {
  NEST(FOR(i, 0, n) FOR(j, 0, i + 1) u[i][j] += v[i][j]);
}

// Points would take different branches.
// CHECK-LABEL: in branches:
// CHECK-NOT: lockstep
void branches(int n, float *x, float *y) {
  NEST(FOR(i, 0, n) if (x[i] > 0.5f) y[i] = 0);
}

int main(void) {
  enum { Size = 4000 };
  float *f = random_f32(Size), *g = random_f32(Size);
  double *x = random_f64(Size), *y = random_f64(Size);
  unsigned char *rgb = (void *)random_ints(Size, 1 << 30);
  unsigned char *grey = calloc(Size, 1);
  FOR(shift, 0, 5) FOR(rest, 0, 9) {
    int n = opaque(64 * shift + rest + 16);
    axpy(n, f + shift, g + (rest & 4 ? shift : 0));
    axpy(n, g + shift, g + shift);
    neighbours(n, x + shift, y + rest % 3);
    pixels(n, rgb + 4 * shift, grey + rest / 8);
    stencil(5 + rest, 20 + shift, (void *)f, (void *)(g + shift));
    triangle(5 + rest, 20 + shift, (void *)f, (void *)(g + shift));
    branches(n, f, g);
    check_f32("f", f, Size);
    check_f32("g", g, Size);
    check_f64("y", y, Size);
    check_bytes("grey", grey, Size);
    FOR(i, 0, Size) f[i] = g[i] = (float)random_unit();
  }
}
