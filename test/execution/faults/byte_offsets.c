// x86 accepts a float at any address, and a GPU does not. Each base here is
// aligned, and the offsets from it are not, or only for some inputs.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <offload.h>

enum { Bytes = 1 << 16 };

static char *image(void) {
  unsigned char *bytes = malloc(Bytes);
  for (int i = 0; i < Bytes; ++i)
    bytes[i] = 0x30 + random_u32() % 16; // Any four of them are a normal float.
  return (char *)bytes;
}

static void records(const char *from, char *to, int stride, int field, int n) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    *(double *)(to + i * 11 + 3) = *(const float *)(from + i * stride + field);
  exit_gpu();
}

static void pitched(char *rows, int pitch, int height, int width) {
  enter_gpu();
  for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x)
      ((int *)(rows + y * pitch))[x] ^= x + y;
  exit_gpu();
}

static void product(const char *a, int pitch, const int *b, unsigned *c,
                    int n) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      for (int k = 0; k < n; ++k)
        c[i * n + j] += ((const unsigned *)(a + i * pitch))[k] * b[k * n + j];
  exit_gpu();
}

static void gather(const char *from, const int *at, long *to, int n) {
  enter_gpu();
  for (int i = 0; i < n; ++i)
    to[i] = *(const long *)(from + at[i]);
  exit_gpu();
}

static void counters(char *table, const int *slot, int n) {
  enter_gpu();
  for (int i = 0; i < n; ++i) // may be serial
    *(unsigned *)(table + 5 * slot[i] + 1) += i;
  for (int i = 0; i < n; ++i)
    table[i] += 1;
  exit_gpu();
}

static void in_local(const int *at, int *to, int n) {
  enter_gpu();
  for (int i = 0; i < n; ++i) {
    _Alignas(4) char packet[12];
    for (int k = 0; k < 12; ++k)
      packet[k] = i + k * at[i];
    to[i] = *(int *)(packet + at[i] % 8);
  }
  exit_gpu();
}

int main(void) {
  int n = opaque(2000), *at = random_ints(n, Bytes - 8);
  char *from = image(), *to = image();
  records(from, to, opaque(7), opaque(2), n);
  records(from, to + 32768, opaque(8), opaque(4), n);
  check_bytes("records", to, Bytes);
  pitched(to, opaque(402), 50, opaque(100));
  pitched(to, opaque(400), 50, opaque(100));
  check_bytes("pitched", to, Bytes);
  unsigned *c = calloc(40 * 40, sizeof *c);
  product(from, opaque(163), at, c, opaque(40));
  check_bytes("product", c, 40 * 40 * sizeof *c);
  long *words = malloc(n * sizeof *words);
  gather(from, at, words, n);
  check_bytes("gather", words, n * sizeof *words);
  counters(to, random_ints(n, 100), n);
  check_bytes("counters", to, Bytes);
  int *parts = malloc(n * sizeof *parts);
  in_local(at, parts, n);
  check_bytes("in_local", parts, n * sizeof *parts);
}
