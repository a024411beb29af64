// Loops that read what later iterations overwrite take it from a snapshot.
//
// RUN: %differential %s --parallel --at-most launches=12

#include "check.h"
#include <offload.h>

int main(void) {
  int n = opaque(70), kept = 0;
  double *grid = random_f64(n * n), change = 0;
  int *x = random_ints(n * n, 100);
  char *text = (char *)random_ints(n * n, 1 << 30);

  enter_gpu();
  for (int i = 0; i < n - 1; ++i)
    for (int j = 0; j < n - 1; ++j) {
      double next = (grid[i * n + j + 1] + grid[(i + 1) * n + j]) / 2;
      change += next - grid[i * n + j];
      grid[i * n + j] = next;
    }
  for (int i = n * n - 1; i >= 3; --i)
    x[i] = x[i - 3] + x[i - 1] * 2;
  for (int i = 1; i < n * n - n; ++i) {
    int sum = 0;
    for (int k = 0; k < n; ++k)
      sum += text[i + k];
    text[i] = (char)sum;
  }
  for (int i = 0; i < n * n; ++i)
    if (x[i] % 3)
      x[kept++] = x[i] + 1;
  exit_gpu();

  printf("%d\n", kept);
  check_f64("change", &change, 1);
  check_f64("grid", grid, n * n);
  check_bytes("x", x, n * n * sizeof *x);
  check_bytes("text", text, n * n);
}
