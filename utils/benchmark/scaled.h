/* Comes before a test program, and multiplies the sizes that it hides in
 * opaque(): those from SCALE_FROM up, by SCALE_BY. */
#include "check.h"

static inline int scaled(int value) {
  const char *from = getenv("SCALE_FROM"), *by = getenv("SCALE_BY");
  if (!from) {
    fprintf(stderr, "opaque size %d\n", value);
    return opaque(value);
  }
  double grown = value * atof(by);
  return opaque(value >= atoi(from) && grown < 2e9 ? (int)grown : value);
}

#define opaque(value) scaled(value)
