// Uploads, kernels and downloads overlap. The simulator runs each command as late
// as it may, so a missing wait gives a wrong result.
//
// REQUIRES: gpusim
// RUN: %offload-cc -O2 %s -o %t
// DEFINE: %{overlaps} = %python %S/../Inputs/check_overlap.py %t.profile.json
//
// RUN: %on-gpusim %t stream
// RUN: %{overlaps} uploads downloads
// RUN: %on-gpusim OFFLOAD_MEMORY_LIMIT=12M %t stream
// RUN: %{overlaps} uploads downloads
// RUN: %on-gpusim %t stencil
// RUN: %{overlaps} uploads downloads
// RUN: %on-gpusim OFFLOAD_MEMORY_LIMIT=12M %t stencil
// RUN: %{overlaps} uploads downloads
// RUN: %on-gpusim %t two
// RUN: %{overlaps} uploads kernels

#include <offload.h>
#include <stdlib.h>
#include <string.h>

enum { SIDE = 2048, N = SIDE * SIDE };
double in[SIDE][SIDE], out[SIDE][SIDE];

static int stream(double *y, const double *x) {
  enter_gpu();
  for (int i = 0; i < N; ++i)
    y[i] = 2 * x[i];
  exit_gpu();
  for (int i = 0; i < N; ++i)
    if (y[i] != 2 * x[i])
      return 1;
  return 0;
}

static int stencil(void) {
  enter_gpu();
  for (int i = 1; i < SIDE - 1; ++i)
    for (int j = 1; j < SIDE - 1; ++j)
      out[i][j] = in[i - 1][j] + in[i + 1][j + 1];
  exit_gpu();
  for (int i = 0; i < SIDE; ++i)
    for (int j = 0; j < SIDE; ++j) {
      int inside = i && j && i < SIDE - 1 && j < SIDE - 1;
      if (out[i][j] != (inside ? in[i - 1][j] + in[i + 1][j + 1] : -1))
        return 1;
    }
  return 0;
}

// The second loop's input goes up while the first loop's few threads run.
static int two(unsigned *chains, const double *x, int rounds) {
  double sum = 0, wanted = 0;
  enter_gpu();
  for (int i = 0; i < 64; ++i)
    for (int k = 0; k < rounds; ++k)
      chains[i] = (chains[i] ^ k) * 2654435761u + 1;
  for (int i = 0; i < N; ++i)
    sum += x[i];
  exit_gpu();
  for (int i = 0; i < N; ++i)
    wanted += x[i];
  return sum != wanted || !chains[63];
}

int main(int argc, char **argv) {
  for (int i = 0; i < SIDE; ++i)
    for (int j = 0; j < SIDE; ++j)
      in[i][j] = i * 3 + j, out[i][j] = -1;
  if (!strcmp(argv[1], "two"))
    return two(calloc(64, 4), in[0], 100000);
  return strcmp(argv[1], "stream") ? stencil() : stream(out[0], in[0]);
}
