// A variable is readable for one loop, and protected before the next, which
// never follows the pointer. A page that faults once is read as the serial code
// reads it. At -O2, LLVM hoists the load itself.
//
// RUN: %differential %s --launched --serial unreadable-memory --levels 0

#include "check.h"
#include <offload.h>
#include <signal.h>
#include <sys/mman.h>

static _Alignas(4096) int page[1024] = {42};

static void unprotect(int number) { mprotect(page, sizeof page, PROT_READ); }

int main(void) {
  int n = opaque(20000), *out = random_ints(n, 9);
  int *some = random_ints(n, 2), *none = random_ints(n, 1);
  enter_gpu();
  for (int i = 0; i < n; ++i)
    if (some[i])
      out[i] = page[0];
  mprotect(page, sizeof page, PROT_NONE);
  for (int i = 0; i < n; ++i)
    if (none[i])
      out[i] = page[0];
  signal(SIGSEGV, unprotect);
  for (int i = 0; i < n; ++i)
    if (some[i])
      out[i] += page[0];
  exit_gpu();
  check_bytes("out", out, n * sizeof *out);
}
