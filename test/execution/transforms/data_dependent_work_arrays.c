// Work arrays that only the data fills. They are live after the loop, and end
// with what the last iteration to write each element left there.
//
// RUN: %differential %s --parallel --at-most launches=30

#include "check.h"
#include <offload.h>

int main(void) {
  int n = opaque(700), nodes = opaque(63), most = opaque(20);
  int *key = random_ints(n + most, 100), *size = random_ints(nodes, 100);
  int *stack = random_ints(64, 9), *found = random_ints(n, 9);
  struct {
    short at;
    double weight;
  } *picked = calloc(most, sizeof *picked);
  double *weight = random_f64(n + most), *median = random_f64(n);

  enter_gpu();
  for (int i = 0; i < n; ++i) { // A walk down a tree, with a stack.
    int top = 0, count = 0;
    stack[top++] = 0;
    while (top) {
      int node = stack[--top];
      count += size[node];
      for (int child = 2 * node + 1; child <= 2 * node + 2; ++child)
        if (child < nodes && size[child] > key[i] / 2)
          stack[top++] = child;
    }
    found[i] = count;
  }
  for (int i = 0; i < n; ++i) { // Appends, and then sorts by insertion.
    int count = 0;
    for (int j = 0; j < most; ++j)
      if (key[i + j] < 40)
        picked[count].at = j, picked[count++].weight = weight[i + j];
    for (int j = 1; j < count; ++j)
      for (int k = j; k && picked[k].weight < picked[k - 1].weight; --k) {
        double held = picked[k].weight;
        picked[k].weight = picked[k - 1].weight;
        picked[k - 1].weight = held;
      }
    median[i] = count ? picked[count / 2].weight + picked[0].at : 0;
  }
  exit_gpu();

  check_bytes("stack", stack, 64 * sizeof *stack);
  check_bytes("found", found, n * sizeof *found);
  check_bytes("picked", picked, most * sizeof *picked);
  check_f64("median", median, n);
}
