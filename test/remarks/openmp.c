// A loop around parallel regions is judged by what they do, and not by the calls that start them.
//
// RUN: %offload-cc -O1 -Rpass=offload -Rpass-missed=offload -mllvm -offload-targets=cpu \
// RUN:   -fopenmp -fno-caret-diagnostics -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=kmpc
// RUN: %offload-cc -O0 -g -Rpass=offload -Rpass-missed=offload -mllvm -offload-targets=cpu \
// RUN:   -fopenmp -fno-caret-diagnostics -c %s -o %t.o 2>&1 | FileCheck %s --implicit-check-not=kmpc

#include <offload.h>

// clang-format off
void time_loop(int steps, int n, double *u, double *v) {
  enter_gpu();
  // CHECK: :[[#@LINE+1]]:3: remark: loop runs on the host and drives
  for (int t = 0; t < steps; ++t) {
#pragma omp parallel for num_threads(2)
    for (int i = 1; i < n - 1; ++i) v[i] = (u[i - 1] + u[i + 1]) / 2 + t;
#pragma omp parallel for
    for (int i = 1; i < n - 1; ++i) u[i] = v[i];
  }
  exit_gpu();
}

void shared_counter(int rows, int n, double *image) {
  enter_gpu();
  // CHECK: :[[#@LINE+1]]:3: remark: loop stays serial, {{.*}}: it holds an OpenMP parallel region
  for (int row = 0; row < rows; ++row) {
#pragma omp parallel for
    for (int i = 0; i < n; ++i) image[row * n + i] *= 2;
  }
  exit_gpu();
}

void shared_pointer(int rows, int n, double *image) {
  enter_gpu();
  // CHECK: :[[#@LINE+1]]:3: remark: loop stays serial, {{.*}}: it holds an OpenMP parallel region
  for (int row = 0; row < rows; ++row) {
    double *line = image + row * n;
#pragma omp parallel for
    for (int i = 0; i < n; ++i) line[i] *= 2;
  }
  exit_gpu();
}
