#include <offload.h>
#include <stdio.h>

unsigned step(unsigned *a, int n, unsigned salt);

enum { N = 20000 };
static unsigned a[N];

int main(void) {
  // The callee's region starts while this one holds `a` on the device.
  enter_gpu();
  for (int round = 0; round < 3; ++round) {
    for (int i = 0; i < N; ++i)
      a[i] ^= i * round;
    printf("%u\n", step(a, N, round));
  }
  exit_gpu();
}
