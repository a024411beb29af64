// The inner loop's launches are tiny, but its serial copy would take the large
// table off the device in every step.
//
// RUN: %differential %s --launched --levels 2 --at-most bytes_to_device=7000000

#include "check.h"
#include <offload.h>
#include <string.h>

enum { TABLE = 500000 };

int main(void) {
  int n = opaque(16), *table = random_ints(TABLE, 100);
  int *state = random_ints(n, 100), *next = random_ints(n, 100);
  int rounds = opaque(40);
  long total = 0;
  enter_gpu();
  for (int step = 0; step < 12; ++step) {
    for (int round = 0; round < rounds + state[0] % 2; ++round) {
      int noise = rand() % 8;
      for (int i = 0; i < n; ++i)
        next[i] = (state[i] + state[(i + noise) % n]) % 100;
      memcpy(state, next, n * sizeof *state);
    }
    for (int i = 0; i < TABLE; ++i)
      total += table[i] * state[i % n];
  }
  exit_gpu();
  check_bytes("total", &total, sizeof total);
}
