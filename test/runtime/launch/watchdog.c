// A GPU with a watchdog kills long launches, so they are cut. The simulator's
// limit here is 20 us; the runtime is told one that makes up for its caution.
//
// REQUIRES: gpusim
// RUN: %clang -O2 %s -o %t.serial && %t.serial > %t.wanted
// RUN: %offload-cc -O2 %s -o %t
// RUN: %on-gpusim GPUSIM_WATCHDOG_US=20 OFFLOAD_WATCHDOG=0.0002 OFFLOAD_REPORT=%t.json %t > %t.got
// RUN: cmp %t.wanted %t.got
// RUN: %check-report %t.json --parallel --at-most launches=5
// RUN: %check-profile %t.profile.json --at-least kernels.launches=14
//
// The driver's word is enough to cut a loop whose length data decides.
// RUN: %on-gpusim GPUSIM_WATCHDOG_US=2000000 %t uneven
// RUN: %check-profile %t.profile.json --at-least kernels.launches=2
// RUN: %on-gpusim %t uneven
// RUN: %check-profile %t.profile.json --at-most kernels.launches=1
//
// Uncut, the first loop is killed.
// RUN: not env OFFLOAD_DEVICE=cuda OFFLOAD_CUDA_LIBRARY=%gpusim GPUSIM_WATCHDOG_US=20 OFFLOAD_WATCHDOG=0 %t 2>&1 | FileCheck %s
// CHECK: the watchdog ends it

#include <offload.h>
#include <stdio.h>

enum { N = 300000, WIDE = 1100000 };
unsigned mixed[N], spread[N * 32];
unsigned char steps[WIDE];
int bins[64];

static int uneven(void) {
  enter_gpu();
  for (int i = 0; i < WIDE; ++i) {
    unsigned char count = 0;
    for (unsigned x = i % 4 + 1; x != 1; x = x % 2 ? x - 1 : x / 2)
      ++count;
    steps[i] = count;
  }
  exit_gpu();
  return steps[WIDE - 1] != 2;
}

int main(int argc, char **argv) {
  if (argc > 1)
    return uneven();
  unsigned sum = 5, least = -1;
  int where = -1;
  enter_gpu();
  for (int i = 0; i < N; ++i) {
    unsigned x = i;
    for (int k = 0; k < 32; ++k)
      spread[i * 32 + k] = x = x * 1664525 + 1013904223;
    mixed[i] = x;
  }
  for (int i = 0; i < N; ++i) {
    sum += mixed[i];
    if (mixed[i] >> 20 < least)
      least = mixed[i] >> 20, where = i;
  }
  for (int i = 0; i < N; ++i)
    ++bins[mixed[i] >> 26];
  exit_gpu();
  printf("%u %u %d %d %u\n", sum, least, where, bins[7], spread[N * 32 - 9]);
}
