// Optional profiling, switched off, inside a parallel loop. The flag does not change in the loop.
//
// RUN: %differential %s --parallel \
// RUN:   --at-most launches=10

#include "check.h"
#include <offload.h>
#include <time.h>

int profiling;
static clock_t spent;

int main(void) {
  int batches = opaque(500), size = opaque(40);
  double *in = random_f64(batches * size),
         *out = calloc(batches * size, sizeof *out);
  profiling = opaque(0);

  enter_gpu();
  for (int b = 0; b < batches; b++) {
    if (profiling)
      spent -= clock();
    for (int i = 0; i < size; i++)
      out[b * size + i] = in[b * size + i] * b;
    if (profiling)
      spent += clock();
  }
  exit_gpu();

  check_f64("out", out, batches * size);
  return spent || out[size] != in[size];
}
