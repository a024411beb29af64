// Conditions keep the reads of a read-only input off the unreadable pages
// around and inside it, and off a null pointer.
//
// RUN: %differential %s --launched

#include "check.h"
#include <offload.h>
#include <sys/mman.h>

enum { BLOCK = 65536, N = BLOCK / sizeof(int) };

int main(void) {
  // Five blocks: unreadable, input, unreadable, input, unreadable.
  int *map = mmap(NULL, 5 * BLOCK, PROT_READ | PROT_WRITE,
                  MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (map == MAP_FAILED)
    return 2;
  int n = opaque(N), *in = map + N, *wanted = random_ints(4 * n, 2),
      *out = random_ints(4 * n, 9), length;
  const int *bias = opaque(0) ? wanted : NULL;
  for (int i = 0; i < 5 * N; ++i)
    map[i] = 1 + random_u32() % 1000;
  for (int i = 0; i < n; ++i)
    wanted[n + i] = wanted[3 * n + i] = 0;
  in[n - 1] = 0;
  for (int b = 0; b < 5; ++b)
    if (mprotect(map + b * N, BLOCK, b % 2 ? PROT_READ : PROT_NONE))
      return 2;

  enter_gpu();
  for (int i = 0; i < n; ++i)
    out[i] += (i > 0 ? in[i - 1] : 0) + (i + 1 < n ? in[i + 1] : 0);
  for (int i = 0; i < 4 * n; ++i)
    if (wanted[i])
      out[i] += in[i];
  for (int i = 0; i < 4 * n; ++i)
    if (wanted[i] > 1)
      out[i] += bias[i] + *bias;
  for (int row = 0; row < 2; ++row)
    for (int i = 0; i < n; ++i)
      out[row * n + i] ^= in[row * 2 * n + i];
  for (length = 0; length < 4 * n && in[length]; ++length)
    out[length] -= in[length];
  exit_gpu();

  printf("%d\n", length);
  check_bytes("out", out, 4 * n * sizeof *out);
}
