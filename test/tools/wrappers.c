// The wrappers stand in for clang at each step, without a warning of their own.
//
// RUN: offload-cc -Werror -E %s | FileCheck %s --check-prefix=HEADER
// RUN: offload-cc -Werror -MM %s | FileCheck %s --check-prefix=HEADER
// RUN: offload-cc -Werror -fsyntax-only %s
// RUN: offload-cc -Werror -x c-header %build/include/offload.h -o %t.pch
// RUN: offload-cc -Werror %build/include/offload.h -o %t.pch
// RUN: offload-cc -v 2>&1 | FileCheck %s --check-prefix=CLANG -DVERSION=%llvm-version
// HEADER: include/offload.h
// CLANG: clang version [[VERSION]].
//
// Silent unless asked, and the user's -Rpass wins.
// RUN: offload-cc -Werror -c %s -o %t.o 2>&1 | count 0
// RUN: offload-cc -Werror -Rpass=offload -S %s -o %t.s 2>&1 | FileCheck %s --check-prefix=REMARK
//
// The report has lines without -g, also for source from a pipe.
// RUN: offload-cc -Werror %t.o -o %t
// RUN: %on-cpu %t
// RUN: %check-report %t.json --parallel --at-least line=30
// RUN: offload-c++ -Werror -x c++ - -o %t < %s
// RUN: %on-cpu %t
// RUN: %check-report %t.json --parallel --at-least line=30
//
// A response file may ask for a static link, or for none.
// RUN: echo -static > %t.options
// RUN: offload-cc @%t.options %t.o -o %t
// RUN: %on-cpu %t
// RUN: %check-report %t.json --parallel
// RUN: echo -c > %t.options
// RUN: offload-cc -Werror @%t.options %s -o %t.o
//
// A program without regions does not need the runtime.
// RUN: echo 'int main(void) {}' | offload-cc -x c - -o %t
// RUN: llvm-readelf --needed-libs %t | not grep offload

#include <offload.h>

int main(void) {
  static int a[5000];
  enter_gpu();
  // REMARK: wrappers.c:[[@LINE+1]]:{{.*}}remark:
  for (int i = 0; i < 5000; ++i)
    a[i] = i;
  exit_gpu();
  return a[4999] != 4999;
}
