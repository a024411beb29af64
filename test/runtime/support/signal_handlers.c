// A driver does not get to keep the program's signals, whether it compiles the
// kernels or finds them in a cache.
// REQUIRES: opencl
// RUN: %offload-cc -O2 %s -o %t && rm -rf %t.pocl %t.own
// RUN: env POCL_CACHE_DIR=%t.pocl OFFLOAD_CACHE_DIR=%t.own %on-opencl %t
// RUN: env POCL_CACHE_DIR=%t.pocl OFFLOAD_CACHE_DIR=%t.own %on-opencl %t
// RUN: rm -rf %t.pocl
// RUN: env POCL_CACHE_DIR=%t.pocl OFFLOAD_CACHE_DIR=%t.own %on-opencl %t
// RUN: %check-report %t.json --parallel
#include <offload.h>
#include <signal.h>
#include <stdio.h>

static void ignore(int number) {}

static int values[1000];

int main(void) {
  signal(SIGABRT, ignore);
  enter_gpu();
  for (int i = 0; i < 1000; ++i)
    values[i] = i;
  exit_gpu();

  int changed = 0;
  for (int number = 1; number < 32; ++number) {
    struct sigaction now;
    sigaction(number, NULL, &now);
    int is_ours = number == SIGABRT
                      ? now.sa_handler == ignore
                      : now.sa_handler == SIG_DFL || now.sa_handler == SIG_IGN;
    if (!is_ours && number != SIGFPE)
      changed = printf("signal %d has changed\n", number);
  }
  return changed || values[999] != 999;
}
