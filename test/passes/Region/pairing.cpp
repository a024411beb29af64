// RUN: %emit-ir -std=c++20 %s > %t.ll
// RUN: %opt -passes='print<offload-regions>' -disable-output %t.ll > %t
// RUN: FileCheck %s < %t
// RUN: %opt -passes=offload-canonicalize -S %t.ll > %t
// RUN: FileCheck %s --check-prefix=INLINED < %t
#include <offload.h>
#include <vector>

bool ask();

// CHECK: region in twoExits from line [[#@LINE+3]] to line [[#@LINE+6]] [[#@LINE+9]]
int twoExits() {
  std::vector<int> cleanedUp(3);
  enter_gpu();
  if (ask()) {
    ask();
    exit_gpu();
    return 0;
  }
  exit_gpu();
  return 1;
}

// CHECK: region in inLoop from line [[#@LINE+3]] to line [[#@LINE+8]]
void inLoop() {
  while (ask()) {
    enter_gpu();
    try {
      ask();
    } catch (...) {
    }
    exit_gpu();
  }
}

__attribute__((noinline)) static int twice(int x) { return 2 * x; }

// CHECK: region in guarded from line [[#@LINE+6]]
// INLINED-LABEL: define {{.*}}guarded
// INLINED: call void @enter_gpu
// INLINED-NOT: call {{.*}}twice
// INLINED: call void @exit_gpu
void guarded(int *a) {
  offload::region region;
  *a = twice(*a);
}
