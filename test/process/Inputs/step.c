#include <offload.h>

unsigned step(unsigned *a, int n, unsigned salt) {
  unsigned sum = 0;
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    a[i] = a[i] * 31 + salt + i;
    sum += a[i];
  }
  exit_gpu();
  return sum;
}
