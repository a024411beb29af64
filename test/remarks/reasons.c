// The reason that a loop is given is the one that matters, in the remarks and in the report.
//
// RUN: %offload-cc -O1 -Rpass=offload -Rpass-missed=offload -mllvm -offload-targets=cpu \
// RUN:   -fopenmp -fno-caret-diagnostics -c %s -o %t.o 2> %t.remarks
// RUN: FileCheck %s < %t.remarks --implicit-check-not='at most once' \
// RUN:   --implicit-check-not='(line' --implicit-check-not=drives
// RUN: %clang -DLIBRARY -c %s -o %t.library.o
// RUN: %offload-cc -fopenmp %t.o %t.library.o -o %t -lm
// RUN: %on-cpu %t > /dev/null
// RUN: FileCheck %s --check-prefix=JSON < %t.json

#ifdef LIBRARY
double noise(int i) { return i % 7; }
#else
#include "Inputs/shade.h"
#include <math.h>
#include <offload.h>
#include <stdio.h>
#include <string.h>

// clang-format off
void main_loop(int n, double *samples, double *image) {
  enter_gpu();
  // CHECK: :[[#@LINE+5]]:3: remark: loop stays serial, and only the loops inside it are offloaded: it calls noise,
  // CHECK: Inputs/shade.h:4:23: remark: note: this is what keeps the loop at {{.*}}reasons.c:[[#@LINE+4]] serial
  // JSON: "function": "main_loop"{{.*}} "serial_loops": [], "host_loops": [
  // JSON-NEXT: "line": [[#@LINE+2]], "reason": "external-call", "runs": 1, {{.*}} "fix": "{{.*}}-flto
  // JSON-SAME: "cause": {"file": "{{.*}}shade.h", "line": 4}, "time_loop": false
  for (int i = 0; i < 5; ++i) {
    for (int s = 0; s < n; ++s) samples[s] = sqrt(s + i);
    image[i] = shade(samples, i);
  }
  exit_gpu();
}

struct Grid { double *now, *next; };

void time_loop(int n, struct Grid *grid, double *history) {
  enter_gpu();
  // CHECK: :[[#@LINE+3]]:3: remark: loop runs on the host and drives {{.*}} [-Rpass=offload]
  // JSON: "function": "time_loop"{{.*}} "serial_loops": [], "host_loops": [
  // JSON-NEXT: "line": [[#@LINE+1]], {{.*}} "time_loop": true
  for (int t = 0; t < 5; ++t) {
    for (int i = 1; i < n; ++i) grid->next[i] = grid->now[i - 1] / 2;
    *grid = (struct Grid){grid->next, grid->now};
    history[t] = noise(t);
  }
  exit_gpu();
}

void inner_dependence(int n, double *u, const char *label) {
  // CHECK: :[[#@LINE+6]]:5: remark: loop stays serial: iterations depend on each other through u; only another method
  // CHECK-NEXT: :[[#@LINE+4]]:3: remark: loop stays serial: it runs in order, and a loop inside it is serial too: iterations depend
  // JSON: "function": "inner_dependence"
  // JSON-NEXT: "line": [[#@LINE+2]], "reason": "loop-carried-dependence", {{.*}} "line": [[#@LINE+3]]}
  enter_gpu();
  for (int t = 0; t < 5; ++t) {
    for (int i = 1; i < n; ++i) u[i] = sin(u[i - 1]);
    puts(label);
  }
  // CHECK: :[[#@LINE-5]]:3: warning: nothing in this region could be offloaded: the loop at {{.*}}:[[#@LINE-3]] stays serial: iterations depend
  exit_gpu();
}

// The same when a short parallel loop stands beside it, whose launches are given up.
void beside_a_short_loop(int n, int steps, double *u, double *edge, const char *label) {
  enter_gpu();
  // CHECK: :[[#@LINE+4]]:3: remark: loop runs on the host and drives
  // JSON: "function": "beside_a_short_loop"
  // JSON-NEXT: "line": [[#@LINE+2]], "reason": "loop-carried-dependence"
  // JSON-NOT: "input-output"
  for (int t = 0; t < steps; ++t) {
    for (int i = 0; i < 3; ++i) edge[i] += 1;
    for (int i = 1; i < n; ++i) u[i] = sin(u[i - 1]);
    puts(label);
  }
  exit_gpu();
}

// Here it is the call that matters, since pixels are independent.
void outer_call(int n, double *image) {
  enter_gpu();
  // JSON: "function": "outer_call"
  // JSON-NEXT: "line": [[#@LINE+1]], "reason": "external-call"
  for (int i = 0; i < n; ++i) {
    double z = noise(i);
    for (int step = 0; step < n; ++step) z = cos(z);
    image[i] = z;
  }
  exit_gpu();
}

void work_elsewhere(int steps) {
  enter_gpu();
  // CHECK: :[[#@LINE+1]]:3: remark: loop stays serial: it calls noise, whose body
  for (int t = 0; t < steps; ++t) {
    if (t % 100 == 0) puts("progress");
    noise(t);
  }
  exit_gpu();
}

// To print each pixel is no rare path, whether the size is known or not.
void pixels(int n, double *image) {
  enter_gpu();
  // CHECK: :[[#@LINE+1]]:3: remark: loop stays serial: it calls fwrite for output
  for (int y = 0; y < 20; ++y)
    for (int x = 0; x < 20; ++x) fwrite(&image[y * 20 + x], 8, 1, stdout);
  // CHECK: :[[#@LINE+1]]:3: remark: loop stays serial: it calls fwrite for output
  for (int y = 0; y < n; ++y)
    for (int x = 0; x < n; ++x) fwrite(&image[x], 8, 1, stdout);
  exit_gpu();
}

void solver(int n, double *u, char *text, int levels, int verbose) {
  enter_gpu();
  // CHECK: :[[#@LINE+1]]:3: remark: loop stays serial: it calls sprintf, a library function
  while (1) {
    int worst = -1;
    for (int i = 0; i < n; ++i) worst = sprintf(text, "%g", u[i]) > 9 ? i : worst;
    if (worst < 0) break;
    u[worst] = 0;
  }
  // CHECK: :[[#@LINE+1]]:3: remark: loop stays serial, and only {{.*}}: it calls p{{.*}} for output
  for (int level = 0; level < levels; ++level) {
    for (int i = 0; i < n; ++i) u[level * n + i] = i;
    if (verbose > level) {
      for (int i = 0; i < n; ++i) u[level * n + i] /= 2;
      puts(text);
    }
  }
  exit_gpu();
}

void collisions(int n, unsigned *hash, const unsigned char *bytes) {
  enter_gpu();
  // CHECK: :[[#@LINE+1]]:3: remark: loop offloaded as 1 kernel: it is parallel only if a run-time test finds that iterations use different elements of hash, which no more than 256 iterations can;
  for (int i = 0; i < n; ++i) hash[bytes[i]] = hash[bytes[i]] * 31 + i;
  // CHECK: :[[#@LINE+1]]:3: remark: loop stays serial: iterations depend on each other through hash; only another method
  for (int i = 0; i < 257; ++i) hash[bytes[i]] = hash[bytes[i]] * 31 + i;
  exit_gpu();
}

void shift_bytes(int n, char *to, const char *from, int width) {
  enter_gpu();
  // JSON: "function": "shift_bytes"
  // JSON-NOT: NaN
  // JSON: "line": [[#@LINE+1]], "reason": "{{rare-path|overlapping-arrays}}"
  for (int i = 0; i < n; ++i) memmove(to + i * 16, from + i * 16, width);
  exit_gpu();
}

// The warning never sends its reader to remarks that are not there.
void idle(double *image) {
  // CHECK: :[[#@LINE+2]]:3: warning: nothing in this region could be offloaded: it has no loop of its own, and the compiler cannot see into noise; {{.*}} -flto [
  // CHECK-NEXT: :[[#@LINE+1]]:3: remark: region offloads nothing
  enter_gpu();
  image[0] = noise(1);
  exit_gpu();
  // CHECK: :[[#@LINE+2]]:3: warning: nothing in this region could be offloaded: it reaches no whole loop
  // CHECK-NEXT: :[[#@LINE+1]]:3: remark: region offloads nothing
  enter_gpu();
  image[0] = 1;
  exit_gpu();
}

void team(int n, double *image) {
  // CHECK: :[[#@LINE+1]]:3: remark: region offloads nothing: its parallel region stays with OpenMP's threads
  enter_gpu();
#pragma omp parallel for
  for (int i = 0; i < n; ++i) image[i] = noise(i);
  exit_gpu();
}

// Too large to inline, and first reached from a fallback, which gives no remarks.
static void chains(int n, double *row) {
  // CHECK: :[[#@LINE+1]]:3: remark: loop stays serial: iterations depend on each other through row
  for (int i = 1; i < n; ++i) row[i] = sqrt(row[i - 1] + row[i]);
  for (int i = 1; i < n; ++i) row[i] = row[i - 1] * row[i];
  for (int i = 1; i < n; ++i) row[i] = row[i - 1] / row[i];
}

void first_in_fallback(int n, double *rows) {
  enter_gpu();
  for (int r = 0; r < n; ++r) chains(n, rows + r * n);
  exit_gpu();
}

void then_alone(int n, double *row) {
  enter_gpu();
  chains(n, row);
  exit_gpu();
}

// Too deep to analyse. It moves through the planes, so it is no time loop.
void planes(int n, double *work, double *out) {
  enter_gpu();
  // CHECK: :[[#@LINE+1]]:3: remark: loop stays serial, and only the loops inside it are offloaded: {{.*}}limit
  for (int p = 0; p < n; ++p) {
    for (int a = 0; a < n; ++a) for (int b = 0; b < n; ++b) for (int c = 0; c < n; ++c)
    for (int d = 0; d < n; ++d) for (int e = 0; e < n; ++e) for (int f = 0; f < n; ++f)
    for (int g = 0; g < n; ++g) for (int i = 0; i < n; ++i) work[i] += 1;
    out[p] = work[0];
  }
  exit_gpu();
}

int main(void) {
  enum { N = 2000 };
  static double a[N], b[N], history[5];
  struct Grid grid = {a, b};
  main_loop(N, a, b);
  time_loop(N, &grid, history);
  inner_dependence(N, a, "step");
  beside_a_short_loop(9, 5000, a, b, "step");
  outer_call(20, a);
  shift_bytes(100, (char *)a + 1, (char *)a, 8);
}
#endif
