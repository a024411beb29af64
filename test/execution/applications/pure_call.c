// A function of another file that can only read leaves the device's copies valid.
//
// RUN: %differential %s --parallel --also %S/Inputs/pure_call/peek.c \
// RUN:   --at-most bytes_to_device=210000

#include "check.h"
#include <offload.h>

int *table;
__attribute__((pure)) int peek(int index);

int main(void) {
  int n = opaque(50000), seen = 0;
  table = random_ints(n, 100);
  enter_gpu();
  for (int step = 0; step < 6; ++step) {
    for (int i = 0; i < n; ++i)
      table[i] += seen;
    seen += peek(step) % 7;
  }
  exit_gpu();
  check_bytes("table", table, n * sizeof *table);
}
