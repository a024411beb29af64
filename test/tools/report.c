// offload-report leads with what cost the most, and joins the remarks with a run.
//
// RUN: rm -rf %t.d && mkdir %t.d && cd %t.d
// RUN: cp %s app.c
// RUN: offload-cc -O2 -fsave-optimization-record app.c -o app
// RUN: %on-cpu ./app
// RUN: offload-report %t.json | FileCheck %s
//
// CHECK:      What cost the most
// CHECK-NEXT:   {{[0-9.]+ m?s}} app.c:{{[0-9]+}}: host code in this region
// CHECK-NEXT:   try: look for a call
// CHECK:      app.c:{{[0-9]+}}: region in costly
// CHECK-NEXT:   1 call on cpu: {{[0-9.]+ m?s}}, 3 launches
// CHECK-NEXT: | enter_gpu();
// CHECK-NEXT: | for (int step = 0;
// CHECK-NEXT: | ^ drives the offloaded loops inside it
// CHECK-NEXT: | for (int i = 0; i < N; ++i)
// CHECK-NEXT: | ^ parallel on cpu, 3 runs: {{[0-9.]+ (s|ms|µs)}}, 3 launches
// CHECK:      | for (int i = 1; i < N; ++i)
// CHECK-NEXT: | ^ serial, 1 run, {{[0-9.]+ (s|ms|µs)}} [loop-carried-dependence]: iterations depend
// CHECK-NEXT: |   see app.c:{{[0-9]+}}
// CHECK-NEXT: |   try: only another method
// CHECK:      | exit_gpu();
// CHECK:      region in cheap
// CHECK:      | ^ serial, 1 run, {{.*}} [overlapping-arrays]
// CHECK-NEXT: |   try: write the results to an array that does not overlap
//
// What the host pulls back from a device.
// RUN: %if opencl %{ %on-opencl ./app %}
// RUN: %if opencl %{ offload-report %t.json | FileCheck %s --check-prefix=COPIES %}
// COPIES:      | ^ parallel on opencl:0, {{.*}} MB up
// COPIES:      | printf(
// COPIES-NEXT: | ^ host code pulled back {{[0-9.]+ K?B}} in 3 runs, {{[0-9.]+ (s|ms|µs)}}
//
// Away from the source and the remarks, it still says what it can.
// RUN: mkdir elsewhere && cd elsewhere
// RUN: offload-report %t.json | FileCheck %s --check-prefix=AWAY
// RUN: offload-report %t.json .. --source .. | grep -F 'a[i / 2]'
// AWAY: app.c (not found; --source
// AWAY: ^ serial, 1 run, {{.*}} [loop-carried-dependence]: iterations depend
//
// Bad input gets one line.
// RUN: not offload-report missing.json 2>&1 | FileCheck %s --check-prefix=MISSING
// RUN: not offload-report %s 2>&1 | FileCheck %s --check-prefix=BAD
// RUN: echo '{"version": 2}' > future.json
// RUN: not offload-report future.json 2>&1 | FileCheck %s --check-prefix=BAD
// RUN: echo '{"version": 1, "regions": [{}]}' > hollow.json
// RUN: not offload-report hollow.json 2>&1 | FileCheck %s --check-prefix=BAD
// MISSING: offload-report: missing.json: No such file
// BAD: offload-report: {{.*}} is not a report of Offload's: {{.+}}

#include <offload.h>
#include <stdio.h>
#include <unistd.h>

enum { N = 1 << 19 };
static unsigned a[N];

static void cheap(unsigned *out, const unsigned *in, int n) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    out[i] = in[i] * 3 + 1;
  exit_gpu();
}

static void costly(void) {
  enter_gpu();
  for (int step = 0; step < 3; ++step) {
    for (int i = 0; i < N; ++i)
      a[i] += i * step;
    printf("%u\n", a[5]);
  }
  for (int i = 1; i < N; ++i)
    a[i] = a[i / 2] * 3 + a[i];
  usleep(200000);
  exit_gpu();
}

int main(void) {
  cheap(a + 1, a, 100);
  costly();
}
