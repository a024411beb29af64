// A few updates of many bins go straight to them. The run that finds a new bin, or
// that must stop early, leaves no trace, also when only the device has the bins.
//
// RUN: %differential %s --launched
// RUN: %offload-cc -O2 %s -o %t
// RUN: %on-gpusim %t
// RUN: %check-profile %t.profile.json --at-least kernels.launches=200 --at-most totals.device_copies.bytes=40e6

#include <offload.h>

#include "check.h"

enum { BINS = 1 << 18, RUNS = 60, EACH = 12 };
int counts[BINS], where[RUNS * EACH];
short marks[BINS];

int main(void) {
  for (int i = 0; i < RUNS * EACH; ++i)
    where[i] = i % 3 ? random_u32() % (BINS / RUNS * (i / EACH + 1)) : 77;
  enter_gpu();
  for (int i = 0; i < BINS; ++i)
    counts[i] = marks[i] = i % 5;
  for (int run = 0; run < RUNS && rand() >= 0; ++run) { // may be serial
    const int *at = where + run * EACH;
    for (int i = 0; i < EACH; ++i)
      counts[at[i]] += run + i;
    for (int i = 0; i < EACH; ++i)
      marks[at[i]] += i;
  }
  exit_gpu();
  check_bytes("counts", counts, sizeof counts);
  check_bytes("marks", marks, sizeof marks);
}
