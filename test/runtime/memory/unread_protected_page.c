// The pointer is never followed, and points at a protected page of the heap.
//
// RUN: %differential %s --serial unreadable-memory
// RUN: %offload-cc -O2 %s -o %t && env OFFLOAD_DEVICE=off %t

#include <sys/mman.h>

#include <offload.h>

#include "check.h"

int main(void) {
  int n = opaque(100000), *wanted = random_ints(n, 1), *out = random_ints(n, 9);
  int *page = aligned_alloc(4096, 4096);
  mprotect(page, 4096, PROT_NONE);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    if (wanted[i])
      out[i] = *page;
  exit_gpu();
  check_bytes("out", out, n * sizeof *out);
}
