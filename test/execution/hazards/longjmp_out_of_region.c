// A callee that the compiler cannot see leaves a region by longjmp, and later
// regions must not count as nested in it.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <offload.h>
#include <setjmp.h>

enum { N = 8000 };
static int a[N], b[N];
static jmp_buf escape;

static void leave_if(int wanted) {
  if (wanted)
    longjmp(escape, 1);
}
static void (*volatile poll_caller)(int) = leave_if;

__attribute__((noinline)) static void work(int n, int leave) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    a[i] = a[i] * 3 + i;
  poll_caller(leave);
  for (int i = 0; i < n; ++i)
    b[i] += a[i];
  exit_gpu();
}

int main(void) {
  if (!setjmp(escape))
    work(opaque(N), opaque(1));
  printf("%d %d\n", a[N - 1], b[N - 1]);
  for (int round = 0; round < 2; ++round) {
    for (int i = 0; i < N; ++i)
      a[i] += 5;
    work(opaque(N), opaque(0));
    printf("%d %d\n", a[N - 1], b[N - 1]);
  }
  check_bytes("a", a, sizeof a);
  check_bytes("b", b, sizeof b);
}
