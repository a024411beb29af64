// Between loops built with debug information, memcpy, memset and qsort touch
// the arrays, one only through a callback.
//
// RUN: %differential %s --parallel --flags='-g -fPIC'

#include "check.h"
#include <offload.h>
#include <string.h>

enum { N = 5000 };
int key[N];

static int by_key(const void *left, const void *right) {
  int l = *(const int *)left, r = *(const int *)right;
  return key[l] != key[r] ? key[l] - key[r] : l - r;
}

int main(void) {
  int n = opaque(N), *x = random_ints(n, 1000), *order = random_ints(n, 1),
      *copy = random_ints(n, 9);
  int *out = random_ints(n, 1);

  enter_gpu();
  for (int i = 0; i < n; ++i)
    key[i] = x[i] * 37 % 1001, order[i] = i;
  qsort(order, n, sizeof *order, by_key);
  for (int i = 0; i < n; ++i)
    out[i] = order[i] + copy[i];
  memcpy(copy + 10, out + 500, n / 2 * sizeof *out);
  memset((char *)out + 1001, 0, 4002);
  for (int i = 0; i < n; ++i)
    out[i] += 2 * copy[i];
  memmove(out + 1, out, (n - 1) * sizeof *out);
  for (int i = 0; i < n; ++i)
    out[i] -= key[i];
  exit_gpu();

  check_bytes("order", order, n * sizeof *order);
  check_bytes("copy", copy, n * sizeof *copy);
  check_bytes("out", out, n * sizeof *out);
}
