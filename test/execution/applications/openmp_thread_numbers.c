// What a program does with the size of its team, or with its threads' numbers,
// is what it would do without Offload.
//
// RUN: env OMP_NUM_THREADS=3 %differential %s --launched --flags=-fopenmp \
// RUN:   --at-least launches=12
// RUN: %offload-cc -O2 -fopenmp %s -o %t -Rpass-missed=offload \
// RUN:   -mllvm -offload-targets=cpu 2>&1 | FileCheck %s
//
// With no device to choose, the program keeps its own threads.
// RUN: env OFFLOAD_DEVICE=off OFFLOAD_REPORT=%t.json %t
// RUN: %check-report %t.json --at-most launches=0
// RUN: not grep switched-off %t.json

#include "check.h"
#include <offload.h>
#include <omp.h>

int main(void) {
  int n = opaque(10000), *a = random_ints(n, 100), *b = calloc(n, sizeof *b);
  int *c = calloc(n, sizeof *c), count = 7, threads = 0, entered = 0;
  long parts[8] = {0};
  enter_gpu();
#pragma omp parallel
  {
    long own = 0;
#pragma omp for
    for (int i = 0; i < n; ++i)
      own += a[i];
    parts[omp_get_thread_num()] = own;
  }
#pragma omp parallel for firstprivate(count) num_threads(4)
  for (int i = 0; i < n; ++i)
    b[i] = count++;
#pragma omp parallel for
  for (int i = 0; i < n; ++i)
    a[i] += omp_get_thread_num() * omp_get_num_threads();
#pragma omp parallel reduction(+ : threads)
  {
    ++threads;
#pragma omp for nowait
    for (int i = 0; i < n; ++i)
      a[i] += 1;
  }
#pragma omp parallel
  {
#pragma omp for nowait
    for (int i = 0; i < n; ++i)
      b[i] += 1;
#pragma omp atomic
    ++entered;
  }
  // Here the barrier matters, and so do the threads' numbers.
  // CHECK: :[[@LINE+1]]:{{.*}} stays with OpenMP's threads
#pragma omp parallel
  {
#pragma omp for
    for (int i = 0; i < n; ++i)
      b[i] += omp_get_thread_num();
#pragma omp for
    for (int i = 0; i < n; ++i)
      c[i] = b[n - 1 - i];
  }
  exit_gpu();
  check_bytes("a", a, n * sizeof *a);
  check_bytes("b", b, n * sizeof *b);
  check_bytes("c", c, n * sizeof *c);
  check_bytes("parts", parts, sizeof parts);
  printf("%d %d\n", threads, entered);
}
