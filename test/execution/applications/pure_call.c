// A function of another file that can only read leaves the device's copies valid,
// and so does qsort with a comparison that only reads.
//
// RUN: %differential %s --parallel --also %S/Inputs/pure_call/peek.c \
// RUN:   --at-most bytes_to_device=230000

#include "check.h"
#include <offload.h>

int *table;
__attribute__((pure)) int peek(int index);

static int by_table(const void *left, const void *right) {
  int first = *(const int *)left, second = *(const int *)right;
  int order = table[first] - table[second];
  return order ? order : first - second;
}

int main(void) {
  int *picks = random_ints(300, 1000);
  int n = opaque(50000), seen = 0;
  table = random_ints(n, 100);
  enter_gpu();
  for (int step = 0; step < 6; ++step) {
    for (int i = 0; i < n; ++i)
      table[i] = (table[i] * 3 + seen + picks[i % 300]) % 1000;
    qsort(picks, 300, sizeof *picks, by_table);
    seen += peek(step) % 7;
  }
  exit_gpu();
  check_bytes("table", table, n * sizeof *table);
}
