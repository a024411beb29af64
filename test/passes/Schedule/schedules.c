// RUN: %emit-ir %s > %t.ll
// RUN: %opt -passes='print<offload-plan>' -disable-output %t.ll > %t
// RUN: FileCheck %s < %t
// RUN: %opt -passes='print<offload-plan>' -disable-output %t.ll \
// RUN:   -offload-fp=strict | FileCheck %s --check-prefix=STRICT
#include <offload.h>

#define FOR(i, first) for (int i = first; i < n; ++i)
#define NEST(name, ...)                                                        \
  void name(int n, double a[n][n], double *x, double *y, int *k) {             \
    enter_gpu();                                                               \
    __VA_ARGS__;                                                               \
    exit_gpu();                                                                \
  }

// CHECK-LABEL: in interchanged:
// CHECK: 0 host loops, 1 axes, 1 loops in a thread
NEST(interchanged, FOR(i, 1) FOR(j, 0) a[i][j] = a[i - 1][j] * 2)

// Moving the outer loop inside would read a neighbour's row too early.
// CHECK-LABEL: in notInterchanged:
// CHECK: 1 host loops, 1 axes
NEST(notInterchanged,
     FOR(i, 1) FOR(j, 1) a[i][j - 1] = a[i - 1][j] * a[i - 1][j - 1])

// CHECK-LABEL: in distributed:
// CHECK-NEXT: rescheduled
// CHECK-COUNT-2: 0 host loops, 1 axes
NEST(distributed, FOR(i, 0) FOR(j, 0) x[i] += a[i][j], y[j] += a[i][j])

// CHECK-LABEL: in scratch:
// CHECK: x is private
NEST(
    scratch, FOR(i, 0) {
      FOR(j, 0) x[j] = a[i][j];
      FOR(j, 0) a[i][j] = x[n - 1 - j];
    })

// Its first element comes from before the loop.
// CHECK-LABEL: in scratchNotFilled:
// CHECK-NOT: private
NEST(
    scratchNotFilled, FOR(i, 0) {
      FOR(j, 1) x[j] = a[i][j];
      FOR(j, 0) a[i][j] = x[n - 1 - j];
    })

// CHECK-LABEL: in histogram:
// CHECK: x is accumulated
// STRICT-LABEL: in histogram:
// STRICT-NEXT: fallible
// STRICT-NEXT: kernel
// STRICT-NEXT: x is claimed
NEST(histogram, FOR(i, 0) x[k[i]] += y[i])

// CHECK-LABEL: in binIsRead:
// CHECK: x is claimed
NEST(binIsRead, FOR(i, 0) y[i] = x[k[i]] += 1)

// CHECK-LABEL: in product:
// CHECK: 2 axes, 1 loops in a thread
NEST(product, FOR(i, 0) FOR(j, 0) FOR(p, 0) a[i][j] += x[i + p] * y[j + p])
