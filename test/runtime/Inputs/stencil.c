// A time-stepped stencil and then a reduction, in integers so that the output
// is exact. Arguments: the side, the steps in a unit, and how many units.
#include <offload.h>
#include <stdio.h>
#include <stdlib.h>

static inline void relax(int steps, int n, unsigned *u, unsigned *v) {
  for (int t = 0; t < steps; ++t) {
    for (int i = 1; i < n - 1; ++i)
      for (int j = 1; j < n - 1; ++j)
        v[i * n + j] = u[(i - 1) * n + j] + 3 * u[(i + 1) * n + j] +
                       u[i * n + j - 1] + 2 * u[i * n + j + 1];
    for (int i = 1; i < n - 1; ++i)
      for (int j = 1; j < n - 1; ++j)
        u[i * n + j] = v[(i - 1) * n + j] + 3 * v[(i + 1) * n + j] +
                       v[i * n + j - 1] + 2 * v[i * n + j + 1];
  }
}

int main(int argc, char **argv) {
  int n = atoi(argv[1]), steps = atoi(argv[2]), rounds = atoi(argv[3]);
  unsigned *u = malloc(sizeof *u * n * n), *v = malloc(sizeof *v * n * n);
  for (int i = 0; i < n * n; ++i)
    u[i] = v[i] = i * 2654435761u;

  enter_gpu();
  for (int round = 0; round < rounds; ++round) {
    relax(steps, n, u, v);
    unsigned *last = u;
    u = v;
    v = last;
    printf("round %d\n", round);
  }
  exit_gpu();

  unsigned long sum = 0;
  enter_gpu();
  for (int i = 0; i < n * n; ++i)
    sum += u[i] ^ v[i] >> 3;
  exit_gpu();
  printf("%lu\n", sum);
}
