// Nests twenty deep, one with coupled bounds and colliding writes, must not
// exhaust the compiler.
//
// RUN: %differential %s --launched

#include "check.h"
#include <offload.h>

#define BOX(v) for (long v = 0; v < two; ++v)
#define ONCE(v) for (long v = 0; v < one; ++v)
#define UPTO(v, outer) for (long v = 0; v <= outer; ++v)
#define BITS(v, w, x, y, z) (16 * v + 8 * w + 4 * x + 2 * y + z)

int main(void) {
  long one = opaque(1), two = opaque(2);
  unsigned char *cube = calloc(1 << 20, 1);
  unsigned *bins = (unsigned *)random_ints(128, 1000);

  enter_gpu();
  // clang-format off
  BOX(a) ONCE(b) ONCE(c) BOX(d) ONCE(e) ONCE(f) BOX(g) ONCE(h) ONCE(i) BOX(j)
  ONCE(k) ONCE(l) BOX(m) BOX(n) BOX(o) BOX(p) BOX(q) BOX(r) BOX(s) BOX(t)
    cube[32768 * BITS(a, b, c, d, e) + 1024 * BITS(f, g, h, i, j) +
         32 * BITS(k, l, m, n, o) + BITS(p, q, r, s, t)] +=
        a + 3 * d + 5 * g + 7 * j + 11 * m + 13 * p + 17 * s + 19 * t;

  UPTO(a, two) UPTO(b, a) UPTO(c, b) UPTO(d, c) UPTO(e, d) UPTO(f, e)
  UPTO(g, f) UPTO(h, g) UPTO(i, h) UPTO(j, i) UPTO(k, j) UPTO(l, k) UPTO(m, l)
  UPTO(n, m) UPTO(o, n) UPTO(p, o) UPTO(q, p) UPTO(r, q) UPTO(s, r) UPTO(t, s)
    bins[a + b + c + d + e + f + g + h + i + j + k + l + m + n + o + p + q +
         r + s + t] += bins[a + 2 * e + 3 * j + 5 * o + 7 * t] * 3 + 1;
  // clang-format on
  exit_gpu();

  check_bytes("cube", cube, 1 << 20);
  check_bytes("bins", bins, 128 * sizeof *bins);
}
