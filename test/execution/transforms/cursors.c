// A cursor for each class: a sparse transpose, a pass of a radix sort from the
// back, and offsets that advance by each item's size.
//
// RUN: %differential %s --parallel --at-most launches=30

#include "check.h"
#include <offload.h>

int main(void) {
  int rows = opaque(900), columns = opaque(50), n = 0;
  int *start = calloc(rows + 1, sizeof *start), *length = random_ints(rows, 9);
  for (int r = 0; r < rows; ++r)
    start[r + 1] = n += length[r];
  int *column = random_ints(n, columns), *row = calloc(n, sizeof *row);
  int *next = calloc(columns + 1, sizeof *next), *sorted = calloc(n, 4);
  int *histogram = calloc(columns, sizeof *histogram);
  double *value = random_f64(n), *moved = random_f64(n), total = 0;
  size_t end[16] = {0}, used[4] = {0}, *offset = calloc(n, sizeof *offset);
  for (int e = 0; e < n; ++e)
    ++next[column[e] + 1], ++end[column[e] & 15];
  for (int c = 0; c < columns; ++c)
    next[c + 1] += next[c];
  for (int digit = 1; digit < 16; ++digit)
    end[digit] += end[digit - 1];

  enter_gpu();
  for (int r = 0; r < rows; ++r)
    for (int e = start[r]; e < start[r + 1]; ++e) {
      int at = next[column[e]]++;
      row[at] = r;
      moved[at] = value[e];
    }
  for (int e = n - 1; e >= 0; --e)
    sorted[--end[column[e] & 15]] = e;
  for (int e = 0; e < n; ++e)
    if (value[e] < 0.7) {
      offset[e] = used[column[e] % 4];
      used[column[e] % 4] += 8 + column[e];
      ++histogram[column[e]];
      total += value[e];
    }
  exit_gpu();

  check_bytes("next", next, columns * sizeof *next);
  check_bytes("row", row, n * sizeof *row);
  check_f64("moved", moved, n);
  check_bytes("sorted", sorted, n * sizeof *sorted);
  check_bytes("end", end, sizeof end);
  check_bytes("offset", offset, n * sizeof *offset);
  check_bytes("histogram", histogram, columns * sizeof *histogram);
  check_f64("total", &total, 1);
}
