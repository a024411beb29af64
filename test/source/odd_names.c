// Line ends, paths and names of any kind give the same results and valid JSON.
//
// RUN: %on-cuda %python %S/Inputs/odd_names.py %s %t.d

#include <offload.h>
#include <stdio.h>

static long größe(int *données, int n) {
  long sum = 0;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    données[i] = i % 13;
  for (int i = 1; i < n; ++i)
    données[i] = (données[i / 2] * données[i] + 1) % 1000;
  for (int i = 0; i < n; ++i)
    sum += données[i];
  exit_gpu();
  return sum;
}

int main(void) {
  static int a[9000];
  printf("%ld\n", größe(a, 9000));
}
