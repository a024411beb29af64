// RUN: %offload-cc -O1 -w -mllvm -offload-targets=cpu %s -o %t
//
// OFFLOAD_VERIFY says what it compared, and says so too if that was nothing.
// RUN: env OFFLOAD_VERIFY=1 %t %t.out 2>&1 | FileCheck %s --check-prefix=VERIFY
// RUN: env OFFLOAD_VERIFY=1 OFFLOAD_DEVICE=off %t %t.out 2>&1 | FileCheck %s --check-prefix=NOTHING
// NOTHING: OFFLOAD_VERIFY compared nothing
//
// The first level of OFFLOAD_REQUIRE accepts what the compiler left serial. The second does not,
// but it accepts a region that has work only sometimes, and loses no output.
// RUN: env OFFLOAD_REQUIRE=1 OFFLOAD_DEVICE=cpu %t %t.out chain
// RUN: env OFFLOAD_REQUIRE=2 OFFLOAD_DEVICE=cpu %t %t.out
// RUN: rm %t.out %t.json -f
// RUN: not env OFFLOAD_REQUIRE=2 %on-cpu %t %t.out chain 2>&1 | FileCheck %s --check-prefix=IDLE
// RUN: grep -q total %t.out
// RUN: %check-report %t.json --serial loop-carried-dependence

#include <offload.h>
#include <stdio.h>

static unsigned cells[1000];

static long step(int n) {
  long total = 0;
  enter_gpu();
  // VERIFY:      OFFLOAD_VERIFY compared 2 runs of 1 loop with the serial code, 8.0 kB in all, and none differed
  // VERIFY-NEXT: require.c:[[#@LINE+1]]: cells, {{(i, )?}}total agreed 2 times on cpu
  for (int i = 0; i < n; ++i)
    total += cells[i] += i;
  exit_gpu();
  return total;
}

static void chain(void) {
  // IDLE: require.c:[[#@LINE+1]]: OFFLOAD_REQUIRE=2, but this region offloaded nothing; {{.*}}.c:[[#@LINE+2]]: ran serially once [loop-carried-dependence]
  enter_gpu();
  for (int i = 1; i < 1000; ++i)
    cells[i] *= cells[i / 2];
  exit_gpu();
}

int main(int count, char **words) {
  fprintf(fopen(words[1], "w"), "total %ld\n",
          step(0) + step(1000) + step(1000));
  if (count > 2)
    chain();
}
