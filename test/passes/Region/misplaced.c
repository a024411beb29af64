// RUN: not %offload-cc -O0 -c %s -o %t 2>&1 | FileCheck %s
// RUN: not %offload-cc -O2 -c %s -o %t 2>&1 | FileCheck %s
void enter_gpu(void);
void exit_gpu(void);

// CHECK: [[#@LINE+2]]:3: error: the function can return with this region
void unclosed(int n) {
  enter_gpu();
  if (n)
    exit_gpu();
}

// CHECK: [[#@LINE+4]]:3: error: exit_gpu() can be reached without
void unopened(int n) {
  if (n)
    enter_gpu();
  exit_gpu();
}

// CHECK: [[#@LINE+3]]:3: error: enter_gpu() can be reached while
void nested(void) {
  enter_gpu();
  enter_gpu();
  exit_gpu();
}
