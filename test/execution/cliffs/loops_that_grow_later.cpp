// A loop that has gone serial is still left by break and by an exception, and
// takes up its units again when they have grown.
//
// RUN: %differential %s --serial random-numbers --at-least launches=200 \
// RUN:   --at-most launches=1500

#include "check.h"
#include <offload.h>

static int a[2000];

static long run(int steps, int grows, int leaves, int fails) {
  long sum = 0;
  try {
    offload::region region;
    for (int t = 0; t < steps; ++t) {
      int noise = rand() % 8, n = t < grows ? 3 + noise % 2 : 2000;
      for (int j = 0; j < n; ++j)
        a[j] += noise;
      sum = sum % 1000003 * 3 + a[2];
      if (t == leaves)
        break;
      if (t == fails)
        throw t;
    }
  } catch (int) {
    sum = -sum;
  }
  return sum;
}

int main() {
  printf("%ld\n", run(opaque(5000), 5000, opaque(2500), -1));
  printf("%ld\n", run(opaque(5000), 5000, -1, opaque(1500)));
  printf("%ld\n", run(opaque(4300), opaque(3000), -1, -1));
  check_bytes("a", a, sizeof a);
}
