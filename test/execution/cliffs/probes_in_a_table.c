// Each search could run over the whole table, and ends after a few places.
//
// RUN: %differential %s --serial any --at-most launches=4

#include "check.h"
#include <offload.h>

int main(void) {
  int size = opaque(20000), *table = random_ints(size, 1);
  enter_gpu();
  for (int key = 1; key < size / 3; ++key) {
    int at = rand() % (size / 2);
    while (at < size && table[at])
      ++at;
    table[at] = key;
  }
  exit_gpu();
  check_bytes("table", table, size * sizeof *table);
}
