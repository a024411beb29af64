// Loops use long double, __int128, volatile, _Atomic and thread-local objects,
// which have no plain device equivalent.
//
// RUN: %differential %s --serial unsupported-type

#include "check.h"
#include <offload.h>

enum { N = 5000 };
static volatile unsigned port;
static _Atomic int next_ticket = 100;
static _Thread_local int offset, mine[N];
static double residue[N];
static uint64_t remainders[N];

int main(void) {
  int n = opaque(N), *x = random_ints(n, 1000), *ticket = random_ints(n, 1);
  unsigned __int128 total = 0;
  offset = opaque(42);

  enter_gpu();
  // All zero if the sum is narrowed to double.
  for (int i = 0; i < n; ++i)
    residue[i] = (double)((1.0L + x[i] * 0x1p-63L) - 1.0L);
  for (int i = 0; i < n; ++i)
    remainders[i] =
        ((unsigned __int128)x[i] << 90) % (0xFFFFFFFFFFFFFF00u + i % 200);
  for (int i = 0; i < n; ++i)
    total += remainders[i];
  for (int i = 0; i < n; ++i)
    port = (port ^ port >> 3) * 33 + x[i];
  for (int i = 0; i < n; ++i)
    ticket[i] = next_ticket++;
  for (int i = 0; i < n; ++i)
    mine[i] = x[i] + offset;
  exit_gpu();

  printf("%u %d\n", port, next_ticket);
  check_bytes("residue", residue, sizeof residue);
  check_bytes("remainders", remainders, sizeof remainders);
  check_bytes("total", &total, sizeof total);
  check_bytes("ticket", ticket, n * sizeof *ticket);
  check_bytes("mine", mine, sizeof mine);
}
