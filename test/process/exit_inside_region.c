// exit() in the middle of a region: an atexit handler sees the region's writes.
//
// RUN: %differential %s --launched

#include "check.h"
#include <offload.h>

enum { N = 8000 };
static int table[N];

static void record(void) { check_bytes("table", table, sizeof table); }

int main(void) {
  int last = opaque(2);
  atexit(record);
  enter_gpu();
  for (int step = 0; step < 5; ++step) {
    for (int i = 0; i < N; ++i)
      table[i] += i + step;
    if (step == last)
      exit(3);
  }
  exit_gpu();
}
