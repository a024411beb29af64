// Host threads check a row's two ends, and then walk it without checks. The
// rows go both ways, some are empty, and each round's reach past the windows
// that the last one left. In the last round they run into the output, where
// only the serial order is right.
//
// RUN: %differential %s --launched --at-least launches=13
// RUN: %offload-cc -O2 -mllvm -offload-targets=cpu -fno-discard-value-names -S -emit-llvm %s -o - \
// RUN:   | FileCheck %s
// CHECK-LABEL: define {{.*}}@offload_forwards_
// CHECK: .unchecked
// CHECK-LABEL: define {{.*}}@offload_backwards_
// CHECK: .unchecked
// CHECK-LABEL: define {{.*}}@offload_by_pointer_
// CHECK: .unchecked

#include <offload.h>

#include "check.h"

enum { Rows = 300, Pool = 400000 };

__attribute__((noinline)) void forwards(int n, const int *first,
                                        const int *length, const unsigned *pool,
                                        unsigned *out) {
  enter_gpu();
  for (int r = 0; r < n; ++r) {
    unsigned hash = 1;
    for (int k = 0; k < length[r]; ++k)
      hash = hash * 31 + pool[first[r] + k];
    out[r] = hash;
  }
  exit_gpu();
}

__attribute__((noinline)) void backwards(int n, const int *first,
                                         const int *length,
                                         const unsigned *pool, unsigned *out) {
  enter_gpu();
  for (int r = 0; r < n; ++r) {
    unsigned hash = 1;
    for (long k = length[r] - 1; k >= 0; --k)
      hash = hash * 31 + pool[first[r] + k];
    out[r] = hash;
  }
  exit_gpu();
}

__attribute__((noinline)) void by_pointer(int n, unsigned *const *row,
                                          const int *length, unsigned *out) {
  enter_gpu();
  for (int r = 0; r < n; ++r) {
    unsigned hash = 1;
    for (int k = 0; k < length[r]; ++k)
      hash = hash * 31 + row[r][k];
    out[r] = hash;
  }
  exit_gpu();
}

// The subscript wraps in the middle of each row.
__attribute__((noinline)) void wrapping(int n, const int *length,
                                        const unsigned *pool, unsigned *out) {
  enter_gpu();
  for (int r = 0; r < n; ++r) {
    unsigned hash = 1;
    unsigned short at = -length[r] / 2;
    for (int k = 0; k < length[r]; ++k)
      hash = hash * 31 + pool[at++];
    out[r] = hash;
  }
  exit_gpu();
}

int main(void) {
  static int first[Rows], length[Rows];
  static unsigned *row[Rows];
  int n = opaque(Rows);
  unsigned *pool = malloc((Pool + Rows) * sizeof *pool), *out = pool + Pool;
  for (int i = 0; i < Pool + Rows; ++i)
    pool[i] = i * 2654435761u;
  for (int round = 0; round < 4; ++round) {
    for (int r = 0; r < n; ++r) {
      length[r] = r % 7 ? r % 40 + 30 * round : 0;
      first[r] = round < 3 ? Pool / 2 + (r - n / 2) * (1 << 4 * round)
                           : Pool - 200 + r;
      row[r] = pool + first[r];
    }
    forwards(n, first, length, pool, out);
    check_bytes("forwards", out, n * sizeof *out);
    backwards(n, first, length, pool, out);
    check_bytes("backwards", out, n * sizeof *out);
    wrapping(n, length, pool, out);
    check_bytes("wrapping", out, n * sizeof *out);
    by_pointer(n, row, length, out);
    check_bytes("by_pointer", out, n * sizeof *out);
  }
}
