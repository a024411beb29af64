// A static program cannot load a driver. It says so, and host threads still work.
//
// RUN: %offload-cc -O2 -static %s -o %t
// RUN: %on-opencl %t 2>&1 | FileCheck %s
// RUN: %check-report %t.json --serial no-device
// RUN: %on-cpu %t
// RUN: %check-report %t.json --parallel
// CHECK: a program that is linked with -static cannot load libOpenCL.so.1

#include <offload.h>

int a[1000];

int main(int argc, char **argv) {
  enter_gpu();
  for (int i = 0; i < 999 + argc; ++i)
    a[i] = i;
  exit_gpu();
  return a[999] != 999;
}
