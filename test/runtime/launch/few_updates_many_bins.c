// Each run of the inner loop updates 8 bytes. The simulator's profile should not show all the bins saved,
// cleared and merged for each.
//
// RUN: %differential %s --launched
// RUN: %offload-cc -O2 %s -o %t
// RUN: %on-gpusim %t
// RUN: %check-profile %t.profile.json --at-most totals.device_copies.bytes=3000000 --at-least kernels.launches=90
#include <offload.h>
#include <stdio.h>

enum { BINS = 1 << 18, RUNS = 100 };
unsigned char bins[BINS];
int where[RUNS * 8];

__attribute__((noinline)) void count(unsigned char *to, const int *at) {
  enter_gpu();
  for (int r = 0; r < RUNS; r += 1 + r / 90) // Keeps this loop on the host.
    for (int i = 0; i < 8; ++i)
      to[at[r * 8 + i]] += r;
  exit_gpu();
}

int main(void) {
  for (int i = 0; i < RUNS * 8; ++i)
    where[i] = i * 7919 % BINS;
  count(bins, where);
  printf("%u\n", bins[where[99]]);
}
