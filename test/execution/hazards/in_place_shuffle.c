// An iteration reads several elements and writes them back in another order, so
// no load may sink past a store.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <offload.h>

int main(void) {
  int groups = opaque(4001), n = 6 * groups;
  float *v = random_f32(n);
  int *turned = random_ints(n, 1000), *mirrored = random_ints(n, 1000);

  enter_gpu();
  for (int g = 0; g < groups; ++g) {
    float *p = v + 6 * g;
    float a = p[0], b = p[1], c = p[2], d = p[3], e = p[4], f = p[5];
    p[0] = 2 * d, p[1] = 4 * a, p[2] = 8 * f;
    p[3] = 2 * b, p[4] = 4 * c, p[5] = 8 * e;
  }
  // This loop may be serial.
  for (int low = 0, high = n - 1; low < high; ++low, --high) {
    int kept = turned[low];
    turned[low] = turned[high];
    turned[high] = kept;
  }
  // The second half reads what the first half wrote.
  // This loop may be serial.
  for (int i = 0; i < n; ++i)
    mirrored[i] = mirrored[n - 1 - i] + i;
  exit_gpu();

  check_bytes("v", v, n * sizeof *v);
  check_bytes("turned", turned, n * sizeof *turned);
  check_bytes("mirrored", mirrored, n * sizeof *mirrored);
}
