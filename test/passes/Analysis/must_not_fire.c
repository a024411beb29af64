// Each loop is one step away from a pattern, and must stay serial.
// RUN: %offload-cc -O2 -w -Rpass-missed=offload -c %s -o %t 2>&1 | FileCheck %s
// RUN: %offload-cc -O2 -w -Rpass=offload -c %s -o %t 2>&1 | count 0
#include <offload.h>

#define LOOP(name, ...)                                                        \
  int name(int n, int *a, int *b, int *k) {                                    \
    int s = 1, t = 0;                                                          \
    enter_gpu();                                                               \
    for (int i = 1; i < n; ++i) {                                              \
      __VA_ARGS__;                                                             \
    }                                                                          \
    exit_gpu();                                                                \
    return s + t;                                                              \
  }

// CHECK: [[#@LINE+1]]:1: remark: loop stays serial: each iteration needs
LOOP(squared, s = a[i] - s * s)
// CHECK: [[#@LINE+1]]:1: remark: loop stays serial: each iteration needs
LOOP(sumThatResetsItself, s = s > 0 ? s + a[i] : 0)
// CHECK: [[#@LINE+1]]:1: remark: loop stays serial: each iteration needs
LOOP(sumThatSaturates, if (s < 100) s += a[i])
// CHECK: [[#@LINE+1]]:1: remark: loop stays serial: each iteration needs
LOOP(maximumOfOther, if (a[i] > s) s = b[i])
// CHECK: [[#@LINE+1]]:1: remark: loop stays serial: each iteration needs
LOOP(maximumWithMargin, if (a[i] > s + 1) s = a[i])
// CHECK: [[#@LINE+1]]:1: remark: loop stays serial: each iteration needs
LOOP(maximumOrFlag, if (a[i] > s || k[i]) s = a[i])
// CHECK: [[#@LINE+1]]:1: remark: loop stays serial: each iteration needs
LOOP(scanOfScan, s += a[i], t += s, b[i] = t)
// CHECK: [[#@LINE+1]]:1: remark: loop stays serial: each iteration needs
LOOP(stepFromPosition, s += a[s])
// CHECK: [[#@LINE+1]]:1: remark: loop stays serial: iterations depend
LOOP(halvedScan, a[i] += a[i - 1] / 2)
// CHECK: [[#@LINE+1]]:1: remark: loop stays serial: iterations depend
LOOP(scatterAndNeighbour, a[k[i]] = 1, a[i] = a[i - 1] * a[i + 1])
// CHECK: [[#@LINE+1]]:1: remark: loop stays serial: iterations depend
LOOP(mixedUpdates, a[i % 4] += b[i], a[i % 4] *= 3, a[i / 2] = a[i - 1])
