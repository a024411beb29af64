// Under coverage the loops stay serial, the counts are true, and a remark and
// the report say why.
//
// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: %offload-cc -O2 --coverage -Rpass-missed=offload %s -o gcov 2>&1 \
// RUN:   | FileCheck %s --check-prefix=REMARK
// RUN: %on-cpu ./gcov
// RUN: %check-report %t.json --serial instrumented --at-most launches=0
// RUN: llvm-cov gcov -t *.gcda | FileCheck %s --check-prefix=GCOV
//
// RUN: %offload-cc -fprofile-instr-generate -fcoverage-mapping \
// RUN:   -Rpass-missed=offload %s -o source 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %on-cpu ./source
// RUN: %check-report %t.json --serial instrumented
// RUN: llvm-profdata merge default.profraw -o merged
// RUN: llvm-cov show ./source -instr-profile=merged | FileCheck %s --check-prefix=SOURCE

#include <offload.h>

int a[500];

static int half(int i) {
  // GCOV: {{^ *}}500: {{ *}}[[@LINE+2]]:
  // SOURCE: {{^ *}}[[@LINE+1]]| {{ *}}500|
  return i / 2;
}

int main(int argc, char **argv) {
  enter_gpu();
  // REMARK: counts.c:[[@LINE+1]]:{{.*}} stays serial: it is built for {{.*}}coverage
  for (int i = 0; i < 499 + argc; ++i)
    if (half(i) % 5 == 0)
      // GCOV: {{^ *}}100: {{ *}}[[@LINE+2]]:
      // SOURCE: {{^ *}}[[@LINE+1]]| {{ *}}100|
      a[i] = i;
  exit_gpu();
  return a[10] != 10;
}
