// Errors reach the handler with their source line, and not stderr.
// RUN: %offload-cc -O2 %s -o %t
// RUN: env OFFLOAD_DEVICE=cuda:99 %t 2>&1 \
// RUN:   | FileCheck %s --implicit-check-not=offload:
#include <offload.h>
#include <stdio.h>

static void show(const offload_error *error, void *user) {
  printf("%s %s:%d code %d: %s\n", (const char *)user, error->file, error->line,
         error->code, error->message);
}

static int values[100];

int main(void) {
  offload_set_error_handler(show, "seen");
  offload_map(values, sizeof values, OFFLOAD_TOFROM);
  // CHECK: seen {{.*}}error_handler.c:[[@LINE+1]] code 21: {{.*}} overlap
  offload_map(values + 1, sizeof *values, OFFLOAD_TO);
  enter_gpu();
  // CHECK: seen {{.*}}error_handler.c:[[@LINE+1]] code 1: cannot use cuda:99
  for (int i = 0; i < 100; ++i)
    values[i] = i;
  exit_gpu();
  offload_unmap(values);
  // CHECK: seen {{.*}}error_handler.c:[[@LINE+1]] code 21: offload_unmap
  offload_unmap(values);
  // CHECK: 99
  printf("%d\n", values[99]);
}
