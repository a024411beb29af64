// Indices of 8, 16 and 32 bits wrap around, so a subscript that looks linear
// revisits or jumps.
//
// RUN: %differential %s --launched --serial index-overflow

#include "check.h"
#include <offload.h>

int main(void) {
  int n = opaque(70000);
  int *x = random_ints(n, 1000), *ring = random_ints(256, 1),
      *wheel = random_ints(65536, 9);
  int *table = random_ints(256, 1000), *looked_up = random_ints(n, 1),
      *rotated = random_ints(n, 1);
  uint8_t head = (uint8_t)opaque(250);
  uint16_t spoke = (uint16_t)opaque(65000);
  unsigned start = (unsigned)opaque(-3000), back = (unsigned)opaque(3000);

  enter_gpu();
  for (int i = 0; i < n; ++i)
    ring[head++] = x[i];
  for (int i = 0; i < n; ++i, ++spoke)
    wheel[spoke] = wheel[spoke] * 5 + x[i];
  for (int i = 0; i < n; ++i)
    looked_up[i] = (table + 128)[(int8_t)i];
  for (unsigned u = start; u != back; ++u)
    rotated[u + back] = x[u - start] + (u < back);
  exit_gpu();

  printf("%d %d\n", head, spoke);
  check_bytes("ring", ring, 256 * sizeof *ring);
  check_bytes("wheel", wheel, 65536 * sizeof *wheel);
  check_bytes("looked_up", looked_up, n * sizeof *looked_up);
  check_bytes("rotated", rotated, n * sizeof *rotated);
}
