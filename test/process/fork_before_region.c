// Children that are forked before any region each start a driver of their own.
//
// RUN: %differential %s --parallel --levels 2

#include "check.h"
#include <offload.h>
#include <sys/wait.h>
#include <unistd.h>

static void advance(int *a, int n, int amount) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    a[i] = a[i] * 3 + amount;
  exit_gpu();
  check_bytes("a", a, n * sizeof *a);
}

int main(void) {
  int n = opaque(10000), *a = random_ints(n, 1000), status;
  // A fallback in a child would not show in the parent's report.
  setenv("OFFLOAD_REQUIRE", "1", 1);
  for (int child = 1; child <= 2; ++child) {
    if (fork() == 0) {
      alarm(120);
      advance(a, n, child);
      exit(0);
    }
    wait(&status);
    printf("child %d: status %d\n", child, status);
    fflush(stdout);
  }
  advance(a, n, 0);
}
