// Loops under OpenMP's clauses and schedules run as kernels, and their data
// stays on the device.
//
// RUN: %differential %s --parallel --flags=-fopenmp \
// RUN:   --at-most bytes_to_device=130000 --at-least max_work_items=12000
// RUN: %offload-cc -O2 -fopenmp -c %s -o /dev/null -Rpass=offload \
// RUN:   -mllvm -offload-targets=cpu 2>&1 | not grep 'run-time test that it'

#include "check.h"
#include <offload.h>

static void orphaned(int *a, int n) {
#pragma omp for nowait
  for (int i = 0; i < n; ++i)
    a[i] += 2;
}

int main(void) {
  int x = opaque(20), y = opaque(30), z = opaque(24), n = x * y * z;
  int *a = random_ints(n, 100), *b = calloc(n, sizeof *b);
  int t, last = 0, most = 0, offset = 5, marks = 0;
  long sum = 0;
  enter_gpu();
#pragma omp parallel for private(t) firstprivate(offset) lastprivate(last)
  for (int i = 0; i < n; ++i) {
    t = a[i] + offset;
    last = b[i] = t * t % 101;
  }
#pragma omp parallel for reduction(+ : sum) reduction(max : most)              \
    schedule(dynamic, 16)
  for (int i = 0; i < n; ++i) {
    sum += b[i];
    most = b[i] > most ? b[i] : most;
  }
#pragma omp parallel for collapse(3)
  for (int i = 0; i < x; ++i)
    for (int j = 1; j < y; ++j)
      for (int k = 0; k < z - 1; ++k)
        a[(i * y + j) * z + k] += b[(i * y + j - 1) * z + k + 1] + i;
#pragma omp parallel for collapse(2) reduction(+ : sum) schedule(static, 7)    \
    num_threads(3)
  for (int i = 0; i < x; ++i)
    for (int j = 0; j < y * z; ++j)
      sum += a[i * y * z + j] * j;
#pragma omp parallel
  {
#pragma omp for schedule(guided)
    for (unsigned i = 0; i < (unsigned)n; ++i)
      b[i] -= a[i];
#pragma omp single
    ++marks;
    orphaned(b, n);
  }
  exit_gpu();
  check_bytes("a", a, n * sizeof *a);
  check_bytes("b", b, n * sizeof *b);
  printf("%d %d %ld %d\n", last, most, sum, marks);
}
