// The last pass of a counting sort: each item takes the next free slot of its
// class.
//
// RUN: %differential %s --parallel

#include "check.h"
#include <offload.h>

int main(void) {
  int items = opaque(60000), classes = opaque(256);
  int *class_of = random_ints(items, classes),
      *order = calloc(items, sizeof *order);
  int *cursor = calloc(classes + 1, sizeof *cursor);
  for (int i = 0; i < items; i++)
    cursor[class_of[i] + 1]++;
  for (int c = 0; c < classes; c++)
    cursor[c + 1] += cursor[c];

  enter_gpu();
  for (int i = 0; i < items; i++)
    order[cursor[class_of[i]]++] = i;
  exit_gpu();

  check_bytes("order", order, items * sizeof *order);
  for (int i = 1; i < items; i++)
    if (class_of[order[i - 1]] > class_of[order[i]])
      return 1;
  return 0;
}
