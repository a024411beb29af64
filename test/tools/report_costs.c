// Each moment of a region belongs to one line, and the report leads with the costliest. The
// program sleeps, so no time is ever too short.
//
// RUN: %offload-cc -O1 -w %s -o %t
// RUN: %on-cpu %t
// RUN: %python %S/Inputs/report_costs.py %t.json
// RUN: env OFFLOAD_DEVICE=cpu OFFLOAD_REPORT=1 %t 2>&1 | FileCheck %s
//
// What the runtime leaves serial is timed too, and its estimates have units.
// RUN: env OFFLOAD_REPORT=1 OFFLOAD_CACHE_DIR=%t.cache %t many 2>&1 \
// RUN:   | FileCheck %s --check-prefix=AUTO --implicit-check-not=e+0 --implicit-check-not=e-0
// AUTO: serial {{[0-9.]+ (s|ms|µs)}} ({{estimated|measured}})
//
// The timeline keeps every launch, in a bounded number of slices.
// RUN: %on-cpu %t many
// RUN: %python %S/Inputs/report_costs.py %t.json 5000

#include <offload.h>
#include <unistd.h>

enum { N = 1 << 16 };
static double u[N];

static void slow_steps(void) {
  enter_gpu();
  for (int step = 0; step < 2; ++step) {
    for (int i = 0; i < N; ++i)
      u[i] += step;
    usleep(50000);
    // CHECK:      offload: what cost the most
    // CHECK-NEXT: {{[0-9]\.[0-9][0-9]}} s {{.*}}costs.c:[[#@LINE+4]]: ran serially 2 times [library-call]: it calls usleep{{.*}} (see {{.*}}costs.c:[[#@LINE+5]])
    // CHECK-NEXT: try: move the call out of the loop
    // CHECK-NEXT: costs.c:[[#@LINE-7]]: host code between the loops that this one drives
    // CHECK:      offload: device calls launches
    for (int i = 0; i < 5; ++i)
      usleep(100000);
  }
  exit_gpu();
}

static void launch(void) {
  enter_gpu();
  for (int i = 0; i < N; ++i)
    u[i] += i;
  exit_gpu();
}

int main(int count, char **words) {
  for (int i = 0; count > 1 && i < 5000; ++i)
    launch();
  if (count == 1)
    slow_steps();
}
