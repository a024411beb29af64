// A stream with the user's code behind it cannot have its output deferred, so the outer loop runs
// on the host. The loop inside it must still be offloaded.
//
// RUN: %differential %s --launched --serial replaced-function --at-least launches=100

#define _GNU_SOURCE
#include "check.h"
#include <offload.h>

static long *sums;
static int lines;
static FILE *stream;

// Shows whether the sums after this line's have been computed too early.
static ssize_t relay(void *cookie, const char *text, size_t size) {
  printf("%.*s next %ld\n", (int)size - 1, text, sums[++lines]);
  return size;
}

int main(void) {
  int steps = opaque(100), n = opaque(2000), *a = random_ints(n, 100);
  long *sum = sums = calloc(steps + 1, sizeof *sums);
  stream = fopencookie(NULL, "w", (cookie_io_functions_t){.write = relay});
  setvbuf(stream, NULL, _IOLBF, 0);
  enter_gpu();
  for (int t = 0; t < steps; ++t) {
    for (int i = 0; i < n; ++i)
      sum[t] += a[i] ^ t;
    fprintf(stream, "%ld\n", sum[t]);
  }
  exit_gpu();
  fclose(stream);
}
