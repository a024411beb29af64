// MemorySanitizer raises no false alarm, and still finds a real fault.
//
// RUN: %offload-cc -O2 -fsanitize=memory -Rpass-missed=offload %s -o %t 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: %t
// RUN: not %t uninitialised 2>&1 | FileCheck %s
// REMARK: it is built for MemorySanitizer
// CHECK: use-of-uninitialized-value

#include <offload.h>
#include <stdlib.h>

int main(int argc, char **argv) {
  int n = 100000, *a = malloc(n * sizeof *a), *b = malloc(n * sizeof *b);
  offload_map(b, n * sizeof *b, OFFLOAD_FROM);
  enter_gpu();
  for (int i = 0; i < n + 1 - argc; ++i)
    a[i] = 3 * i;
  for (int i = 0; i < n; ++i)
    b[i] = a[i] + 1;
  exit_gpu();
  offload_unmap(b);
  if (b[n - 1] == 3 * n - 2)
    return 0;
  abort();
}
