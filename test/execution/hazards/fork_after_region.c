// A child forked after a region inherits a driver without its threads, then
// runs a region and exits normally.
//
// RUN: %differential %s --launched

#include "check.h"
#include <offload.h>
#include <sys/wait.h>
#include <unistd.h>

static void advance(const char *who, int *a, int n, int amount) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    a[i] = a[i] * 2 + amount + i;
  exit_gpu();
  printf("%s %d\n", who, a[n - 1]);
  fflush(stdout);
  check_bytes(who, a, n * sizeof *a);
}

int main(void) {
  int n = opaque(10000), *a = random_ints(n, 1000), status;
  advance("before", a, n, 1);
  pid_t child = fork();
  if (child < 0)
    return 2;
  if (child == 0) {
    alarm(30); // a child that hangs must not outlive the test
    advance("child", a, n, 2);
    exit(7);
  }
  if (waitpid(child, &status, 0) != child)
    return 2;
  printf("child status %d\n",
         WIFEXITED(status) ? WEXITSTATUS(status) : -WTERMSIG(status));
  advance("after", a, n, 3);
}
