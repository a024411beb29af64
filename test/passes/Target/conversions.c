// Chains of conversions, and integers of unusual width.
// RUN: %differential %s --parallel
#include "check.h"
#include <offload.h>
typedef struct {
  unsigned char r, g, b;
} RGB;
static RGB inv(RGB c) { return (RGB){255 - c.r, c.b, c.g}; }
#define L(e)                                                                   \
  for (int i = 0; i < n; i++) {                                                \
    long v = k[i] * 7919L * 104729 - (1L << 48);                               \
    int w = k[i] - 99999;                                                      \
    o[i] = o[i] * 31 + (e);                                                    \
  }
int main() {
  int n = opaque(500), *k = random_ints(n, 1 << 20);
  unsigned long *o = calloc(n, 8);
  RGB *p = (RGB *)random_ints(n, 1 << 30);
  _Bool *b = calloc(n, 1);
  enter_gpu();
  for (int i = 0; i < n; i++)
    p[i] = inv(p[i]);
  L((unsigned char)v + (signed char)v * 3 + (short)v * 5 +
    (unsigned short)v * 7 + (long)(unsigned char)w + (long)(short)w +
    (unsigned)v + (int)v + (long)(unsigned)(short)w)
  for (int i = 0; i < n; i++)
    b[i] = k[i] & 4;
  L(b[i] + (b[i] ? v : w) + (b[i] == (v > 0)) + ((v > 0) < (w > 0)) +
    (long)((double)b[i] * 3) - (long)(v < w))
  exit_gpu();
  check_bytes("o", o, 8 * n);
  check_bytes("p", p, 3 * n);
}
