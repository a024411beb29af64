// Elements are bit-fields, misaligned members, unions, bools and single bits
// that share a word with their neighbours.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <offload.h>
#include <stdbool.h>

enum { N = 6001 };
static struct {
  unsigned low : 3;
  int middle : 11;
  unsigned high : 18;
} fields[N];
static struct __attribute__((packed)) {
  char tag;
  double value;
  short count;
  uint64_t wide : 40;
  char end;
} packed[N];
static union {
  float real;
  uint32_t bits;
  unsigned char byte[4];
} punned[N];
static bool odd[N + 1];
static uint32_t bitmap[N / 32 + 1];

int main(void) {
  int n = opaque(N), *x = random_ints(n, 2000);
  for (int i = 0; i < n; ++i)
    fields[i].low = i, fields[i].high = x[i], packed[i].tag = 't',
    packed[i].end = 'e';

  enter_gpu();
  for (int i = 0; i < n; ++i)
    fields[i].middle = x[i] - 1000;
  for (int i = 0; i < n; ++i) {
    packed[i].value = fields[i].middle * 0.25;
    packed[i].count = fields[i].low;
    packed[i].wide = (uint64_t)x[i] << 31;
  }
  for (int i = 0; i < n; ++i)
    punned[i].real = x[i] + 1, punned[i].byte[3] ^= 0x80, punned[i].bits += 1;
  for (int i = 0; i < n; ++i)
    odd[i + 1] = x[i] & 6;
  for (int i = 0; i < n; ++i)
    bitmap[i / 32] |= (uint32_t)odd[i] << i % 32;
  // Different fields, but one storage unit: iterations i and i + 1 both rewrite fields[i + 1].
  for (int i = 0; i < n - 1; ++i)
    fields[i].low = x[i], fields[i + 1].high = i;
  exit_gpu();

  check_bytes("fields", fields, sizeof fields);
  check_bytes("packed", packed, sizeof packed);
  check_bytes("punned", punned, sizeof punned);
  check_bytes("odd", odd, sizeof odd);
  check_bytes("bitmap", bitmap, sizeof bitmap);
}
