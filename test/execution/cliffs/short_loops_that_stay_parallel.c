// Host loops that only look like storms of launches.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <offload.h>

enum { N = 1100 };
static int a[N];

// The first rows are short, and the later ones are not.
static void triangle(int n) {
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    int noise = rand() % 8;
    for (int j = 0; j < i; ++j)
      a[j] += noise;
  }
  exit_gpu();
}

// There are too few launches to matter.
static void few_steps(int steps, int n) {
  enter_gpu();
  for (int t = 0; t < steps; ++t) {
    int noise = rand() % 8;
    for (int j = 0; j < n; ++j)
      a[j] ^= noise + j;
  }
  exit_gpu();
}

// The large loop comes only now and then.
static void rare_sweeps(int steps, int n) {
  enter_gpu();
  for (int t = 0; t < steps; ++t) {
    int noise = rand() % 8;
    for (int j = 0; j < 4; ++j)
      a[j] += noise;
    if (t % 100 == 99)
      for (int j = 0; j < n; ++j)
        a[j] /= 2;
  }
  exit_gpu();
}

int main(void) {
  triangle(opaque(N));
  few_steps(opaque(100), opaque(8));
  rare_sweeps(opaque(1100), opaque(N));
  check_bytes("a", a, sizeof a);
}
