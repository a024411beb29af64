// Weighted edit distance of two DNA strings: a wavefront over a flat table,
// then a serial walk back through it.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <offload.h>
#include <string.h>

#define MIN(a, b) ((a) < (b) ? (a) : (b))
#define D(i, j) table[(i) * (m + 1) + (j)]

typedef struct {
  int gap, mismatch;
} costs;

static int edit_distance(const char *a, const char *b, const costs *c,
                         int *table) {
  size_t n = strlen(a), m = strlen(b);
  // This loop may be serial.
  for (size_t i = 0; i <= n; i++)
    D(i, 0) = (int)i * c->gap;
  // This loop may be serial.
  for (size_t j = 0; j <= m; j++)
    D(0, j) = (int)j * c->gap;
  for (size_t i = 1; i <= n; i++)
    for (size_t j = 1; j <= m; j++) {
      int replace = D(i - 1, j - 1) + (a[i - 1] == b[j - 1] ? 0 : c->mismatch);
      D(i, j) = MIN(replace, MIN(D(i - 1, j), D(i, j - 1)) + c->gap);
    }
  return D(n, m);
}

int main(void) {
  size_t n = opaque(260), m = opaque(281);
  char *a = calloc(n + 1, 1), *b = calloc(m + 1, 1);
  for (size_t i = 0; i < n; i++)
    a[i] = "ACGT"[random_u32() % 4];
  for (size_t j = 0; j < m; j++)
    b[j] = random_u32() % 6 ? a[j * n / m] : "ACGT"[random_u32() % 4];
  int *table = malloc((n + 1) * (m + 1) * sizeof *table), gaps = 0;
  costs c = {opaque(2), opaque(3)};

  enter_gpu();
  int distance = edit_distance(a, b, &c, table);
  size_t i = n, j = m;
  // This loop may be serial.
  while (i > 0 && j > 0) {
    if (D(i, j) == D(i - 1, j) + c.gap)
      i--, gaps++;
    else if (D(i, j) == D(i, j - 1) + c.gap)
      j--, gaps++;
    else
      i--, j--;
  }
  exit_gpu();

  printf("distance %d with %zu gaps\n", distance, gaps + i + j);
  check_bytes("table", table, (n + 1) * (m + 1) * sizeof *table);
  return 0;
}
