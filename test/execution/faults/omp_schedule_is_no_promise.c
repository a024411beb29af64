// Each OpenMP thread has a work array of its own, so the loop is race free. A
// dynamic schedule does not promise that the iterations of one chunk may run
// side by side.
//
// RUN: %differential %s --launched \
// RUN:   --flags='-fopenmp'

#include "check.h"
#include <offload.h>

int main(void) {
  int n = opaque(400000), width = opaque(64), *out = random_ints(n, 1);
#pragma omp parallel num_threads(2)
  {
    int *work = malloc(width * sizeof *work);
    enter_gpu();
#pragma omp for schedule(dynamic, 100000)
    for (int i = 0; i < n; ++i) {
      for (int j = 0; j < width; ++j)
        work[j] = i + j;
      int sum = 0;
      for (int j = 0; j < width; ++j)
        sum += work[j];
      out[i] = sum;
    }
    exit_gpu();
    free(work);
  }
  int wrong = 0;
  for (int i = 0; i < n; ++i)
    wrong += out[i] != width * i + width * (width - 1) / 2;
  printf("%s\n", wrong ? "some sums are wrong" : "all sums are right");
  return wrong != 0;
}
