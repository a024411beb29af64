// An assertion fails late in an in-place update of earlier results, and the
// abort handler sees every write so far.
//
// RUN: %differential %s --launched --serial rare-path

#undef NDEBUG
#include "check.h"
#include <assert.h>
#include <offload.h>
#include <signal.h>

enum { N = 9000 };
static int level[N], after[N], untouched_since[N];

static void on_abort(int number) {
  check_bytes("level", level, sizeof level);
  check_bytes("after", after, sizeof after);
  check_bytes("untouched_since", untouched_since, sizeof untouched_since);
  exit(number == SIGABRT ? 42 : 2);
}

int main(void) {
  int n = opaque(N), *x = random_ints(n, 1000);
  x[n - 700] = x[n - 20] = -1;
  signal(SIGABRT, on_abort);

  enter_gpu();
  for (int i = 0; i < n; ++i)
    level[i] = 2 * x[i] + 1, untouched_since[i] = x[i] - i;
  for (int i = 0; i < n; ++i) {
    level[i] = level[i] * 3 + i;
    assert(x[i] >= 0);
    after[i] = level[i] + 1;
  }
  exit_gpu();
  puts("not reached");
}
