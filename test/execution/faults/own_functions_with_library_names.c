// Another file defines functions with the names of libc's and libm's.
//
// RUN: %clang -std=c11 -DLIBRARY -c %s -o %t.o
// RUN: %differential %s --launched --serial external-call \
// RUN:   --serial replaced-function --flags='-std=c11 %t.o'

#include <math.h>

enum { N = 1000 };
extern unsigned pool[N];
unsigned random(void);
int rand(void);
double powi(double, int), exp10(double);

#ifdef LIBRARY
unsigned pool[N];
unsigned random(void) { return pool[7]++; }
int rand(void) { return pool[8]++; }
double powi(double x, int k) { return x + k; }
double exp10(double x) { return x + 10; }
double erf(double x) { return x / 2; }
#else
#include <offload.h>
#include <stdio.h>

static double x[N];

int main(int argc, char **argv) {
  int n = N - 1 + argc;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    pool[i] = 5 * i;
  unsigned first = random();
  for (int i = 0; i < n; ++i)
    pool[i] += 1;
  int second = rand();
  for (int i = 0; i < n; ++i)
    x[i] = powi(i, 2);
  for (int i = 0; i < n; ++i)
    x[i] += exp10(i);
  for (int i = 0; i < n; ++i)
    x[i] += erf(i);
  exit_gpu();
  printf("%u %d %u %u %g\n", first, second, pool[7], pool[8], x[9]);
}
#endif
