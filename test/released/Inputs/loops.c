// Between them, these regions use each part of the ABI. loops.o.gz is this file
// as the release compiled it, so it must not change.
#include <assert.h>
#include <offload.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define REGIONS __attribute__((noinline)) static

static void show(const char *name, const unsigned *values, int n) {
  unsigned hash = 0;
  for (int i = 0; i < n; ++i)
    hash = hash * 31 + values[i];
  printf("%s %u\n", name, hash);
}

REGIONS unsigned sum_and_scan(int n, const unsigned *in, unsigned *out) {
  unsigned sum = 0, running = 0;
  enter_gpu();
  for (int i = 0; i < n; ++i)
    sum += in[i];
  for (int i = 0; i < n; ++i)
    out[i] = running += in[i] ^ sum;
  exit_gpu();
  return running;
}

REGIONS void count(int n, const unsigned *in, unsigned *bins) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    ++bins[in[i] % 97];
  exit_gpu();
}

REGIONS void scatter(int n, const unsigned *to, unsigned *out) {
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    assert(to[i] < 1u << 30);
    out[to[i]] = i;
  }
  exit_gpu();
}

REGIONS void rows(int height, int width, unsigned **table) {
  enter_gpu();
  for (int i = 0; i < height; ++i)
    for (int j = 0; j < width; ++j)
      table[i][j] += i * j;
  exit_gpu();
}

REGIONS void product(int n, const unsigned *a, const unsigned *b, unsigned *c) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k)
        c[i * n + j] += a[i * n + k] * b[k * n + j];
  exit_gpu();
}

REGIONS void step(int n, unsigned *field) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    field[i] = field[i] * 3 + i;
  exit_gpu();
}

REGIONS void with_host_code(int n, unsigned *field) {
  enter_gpu();
  unsigned *spare = malloc(n * sizeof *spare);
  memset(spare, 1, n * sizeof *spare);
  for (int i = 0; i < n; ++i)
    spare[i] += field[i];
  printf("middle %u\n", spare[n / 2]);
  // This loop may be serial.
  for (unsigned at = 1; at < (unsigned)n; at += spare[at] % 500 + 1)
    spare[at - 1] ^= at;
  memcpy(field, spare, n * sizeof *spare);
  free(spare);
  exit_gpu();
}

// With an argument, only that many steps on an array that is worth tuning for.
int main(int argc, char **argv) {
  int n = argc > 1 ? 1 << 19 : 10000, side = 69 + argc;
  unsigned *a = calloc(n, sizeof *a), *b = calloc(n, sizeof *b), *table[70];
  if (argc > 1) {
    for (int steps = atoi(argv[1]); steps > 0; --steps)
      step(n, a);
    return show("steps", a, n), 0;
  }
  for (int i = 0; i < n; ++i)
    a[i] = i * 7919 % n;
  printf("sum %u\n", sum_and_scan(n, a, b)), show("scan", b, n);
  count(n, a, b), show("count", b, n);
  scatter(n, a, b), show("scatter", b, n);
  for (int i = 0; i < side; ++i)
    table[i] = b + (side - 1 - i) * 100;
  rows(side, 90, table), show("rows", b, n);
  product(side, a, a + 9, b), show("product", b, n);
  with_host_code(n, b), show("host code", b, n);

  offload_set_error_handler(NULL, NULL);
  offload_map(b, n * sizeof *b, OFFLOAD_TOFROM);
  step(n, b);
  offload_update_host(b + 5, sizeof *b);
  b[6] = b[5];
  offload_update_device(b + 6, sizeof *b);
  step(n, b);
  offload_unmap(b), show("mapped", b, n);
}
