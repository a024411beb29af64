// A kernel computes in the floating-point mode of the thread that reached its
// loop, or does not run.
//
// RUN: %offload-cc -O2 -D_GNU_SOURCE %s -lm -o %t
// RUN: %on-cpu OMP_NUM_THREADS=4 %t nearest
// RUN: %check-report %t.json --parallel
// RUN: %on-cpu OMP_NUM_THREADS=4 %t upward
// RUN: %check-report %t.json --parallel
// RUN: %on-cpu OMP_NUM_THREADS=4 %t flush
// RUN: %check-report %t.json --parallel
// RUN: %on-cpu %t traps
// RUN: %check-report %t.json --serial floating-point-mode --launched
// RUN: %on-cuda %t upward
// RUN: %check-report %t.json --serial floating-point-mode --launched
// RUN: %on-cuda %t flush
// RUN: %check-report %t.json --serial floating-point-mode --launched
// RUN: env OFFLOAD_REPORT=%t.json %t traps

#include <fenv.h>
#include <offload.h>
#include <string.h>
#include <xmmintrin.h>

enum { N = 200000 };
int divisors[N];
double quotients[N];

__attribute__((noinline)) static void number(void) {
  enter_gpu();
  for (int i = 0; i < N; ++i)
    divisors[i] = i + 3;
  exit_gpu();
}

__attribute__((noinline)) static int count_wrong(double dividend) {
  enter_gpu();
  for (int i = 0; i < N; ++i)
    quotients[i] = dividend / divisors[i];
  exit_gpu();
  int wrong = 0;
  for (int i = 0; i < N; ++i) {
    volatile double wanted = dividend / divisors[i];
    wrong += memcmp(&quotients[i], (const void *)&wanted, sizeof wanted) != 0;
  }
  return wrong;
}

int main(int argc, char **argv) {
  // The workers start in a mode that they must not keep. Integers do not care.
  fesetround(FE_DOWNWARD);
  feclearexcept(FE_ALL_EXCEPT);
  number();
  if (fegetround() != FE_DOWNWARD || fetestexcept(FE_ALL_EXCEPT))
    return 2;
  fesetround(strcmp(argv[1], "upward") ? FE_TONEAREST : FE_UPWARD);
  if (!strcmp(argv[1], "flush"))
    _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  if (!strcmp(argv[1], "traps"))
    feenableexcept(FE_INVALID | FE_DIVBYZERO | FE_OVERFLOW);
  return count_wrong(1) || count_wrong(1e-305);
}
