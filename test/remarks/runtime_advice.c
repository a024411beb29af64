// For each reason that a loop's data can give: a run that gets the advice, and then the same loop
// with the advice applied, which is offloaded and right.
//
// RUN: %offload-cc -O1 -mllvm -offload-targets=cpu %s -o %t -lm
// RUN: %on-cpu %t > /dev/null
// RUN: FileCheck %s < %t.json
// RUN: env OFFLOAD_DEVICE=off %t advised > %t.wanted
// RUN: env OFFLOAD_REQUIRE=2 %on-cpu %t advised | diff %t.wanted -
// RUN: %check-report %t.json --parallel

#define _GNU_SOURCE
#include <fenv.h>
#include <math.h>
#include <offload.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/mman.h>

enum { N = 4096 };
static double a[2 * N], b[2 * N];
static int to[N];

// clang-format off
#define REGION(name, parameters, ...)                                                              \
  __attribute__((noinline)) static void name parameters { enter_gpu(); __VA_ARGS__; exit_gpu(); }

// CHECK: "reason": "overlapping-arrays", {{.*}} writes 'out', which overlaps 'in'", "fix": "write the results to an array that does not
__attribute__((noinline)) static void scale(double *out, const double *in) {
  enter_gpu();
  for (int i = 0; i < N; ++i) out[i] = in[i] / 2;
  exit_gpu();
}

// CHECK: "reason": "conflicting-iterations", {{.*}} "fix": "make the indices distinct
REGION(scatter, (void), for (int i = 0; i < N; ++i) a[to[i]] = a[to[i]] / 2 + i)

// CHECK: "reason": "rare-path", {{.*}} "fix": "nothing, if that is rare; otherwise move that code out
REGION(complain, (void), for (int i = 0; i < N; ++i) { b[i] += 1; if (b[i] > 3) puts("large"); })
REGION(keep_quiet, (void), for (int i = 0; i < N; ++i) b[i] += 1)

// CHECK: "reason": "order-sensitive-value", {{.*}} "fix": "keep NaN
REGION(largest, (void), double top = 0; for (int i = 0; i < N; ++i) top = top > b[i] ? top : b[i]; a[0] = top)

// CHECK: "reason": "dependence-at-these-sizes", {{.*}} "detail": "at these sizes{{.*}} writes to a second array
REGION(echo, (int delay), for (int i = 0; i < N; ++i) a[i + delay] = sqrt(a[i]))
REGION(echo_apart, (int delay), for (int i = 0; i < N; ++i) b[i + delay] = sqrt(a[i]))

// CHECK: "reason": "overlapping-rows", {{.*}} "fix": "keep each subscript within its row
REGION(rows, (int width, int stride), for (int i = 0; i < 60; ++i) for (int j = 0; j < width; ++j) a[i * stride + j] = i)

// CHECK: "reason": "index-overflow", {{.*}} "fix": "use long or size_t
REGION(narrow, (char *p, unsigned first, unsigned n), for (unsigned i = 0; i < n; ++i) p[first + i] = i)
REGION(wide, (char *p, size_t first, size_t n), for (size_t i = 0; i < n; ++i) p[first + i] = i)

// CHECK: "reason": "loop-step", {{.*}} "fix": "count upwards
REGION(wrapping, (unsigned first, unsigned step), for (unsigned i = first; i < N; i += step) b[i] = i)
REGION(upwards, (int first, int step), for (int i = 0; i <= first; ++i) b[first + i * step] = first + i * step)

// CHECK: "reason": "unreadable-memory", {{.*}} "fix": "bound the loop by the array's real length
REGION(find, (const int *keys, int bound), int i = 0; for (; i < bound && keys[i] != 7; ++i) {} a[1] = i)

// CHECK: "reason": "floating-point-mode", {{.*}} "fix": "restore the default
REGION(thirds, (void), for (int i = 0; i < N; ++i) b[i] = a[i] / 3)

int main(int count, char **words) {
  int advised = count > 1;
  for (int i = 0; i < N; ++i) a[i] = i % 9, b[i] = i % 5, to[i] = advised ? N - 1 - i : i % 8;
  scale(advised ? b : a + 1, a);
  scatter();
  advised ? keep_quiet() : complain();
  b[N / 2] = advised ? 1 : NAN;
  largest();
  advised ? echo_apart(3) : echo(3);
  rows(advised ? 64 : 70, 64);
  // The narrow index wraps from the end of these 4 GB to their start. Few pages are touched.
  char *huge = mmap(0, (1l << 32) + N, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  advised ? wide(huge, -8u, N) : narrow(huge, -8u, N);
  advised ? upwards(N - 1, -1) : wrapping(N - 1, -1);
  b[0] += huge[(1l << 32) - 1];
  int *keys = mmap(0, 8192, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  mprotect(keys + 1024, 4096, PROT_NONE);
  keys[1000] = 7;
  find(keys, advised ? 1024 : 2048);
  a[0] = 1;
  if (!advised) feenableexcept(FE_DIVBYZERO);
  thirds();
  for (int i = 0; i < N; ++i) printf("%a %a\n", a[i], b[i]);
}
