// A large histogram on host threads first looks at a sliver of its input. That
// may find every bin, a few of them, or none.
// RUN: %differential %s --parallel --devices cpu --levels 2
#include "check.h"
#include <offload.h>

enum { Count = 2000000, Bins = 5000 };

#define HISTOGRAM(name, fill)                                                  \
  static void name(int n, int *keys, long *bins) {                             \
    long total = 0;                                                            \
    for (int i = 0; i < n; ++i)                                                \
      keys[i] = fill;                                                          \
    enter_gpu();                                                               \
    for (int i = 0; i < n; ++i) {                                              \
      total += keys[i];                                                        \
      if (keys[i] >= 0)                                                        \
        bins[keys[i]] += i;                                                    \
    }                                                                          \
    exit_gpu();                                                                \
    printf("%ld\n", total);                                                    \
    check_bytes(#name, bins, Bins * sizeof *bins);                             \
  }

HISTOGRAM(shuffled, random_u32() % Bins)
HISTOGRAM(sorted, i / (Count / Bins))
HISTOGRAM(late, i < n / 2 ? -1 : i % Bins)

int main(void) {
  int n = opaque(Count), *keys = malloc(n * sizeof *keys);
  long *bins = calloc(Bins, sizeof *bins);
  shuffled(n, keys, bins);
  sorted(n, keys, bins);
  late(n, keys, bins);
}
