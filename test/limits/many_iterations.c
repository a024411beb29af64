// More than 2^32 iterations in one loop, and more than 2^31 in a nest of two.
//
// RUN: %differential %s --parallel --levels 2 %if !large %{ --devices cpu %}

#include "check.h"
#include <offload.h>

int main(void) {
  uint64_t n = (1ull << 32) + opaque(1001), high = 0;
  int side = opaque(47000);
  uint64_t beyond = 0;
  enter_gpu();
  for (uint64_t i = 0; i < n; ++i)
    high += i >> 31;
  for (int i = 0; i < side; ++i)
    for (int j = 0; j < side; ++j)
      beyond += (i ^ j) & 1;
  exit_gpu();
  printf("%llu %llu\n", (unsigned long long)high, (unsigned long long)beyond);
}
