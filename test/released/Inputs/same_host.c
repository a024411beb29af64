// The history's timings hold for one host name and load. These fix both.
#include <stdio.h>

int gethostname(char *name, size_t room) {
  return snprintf(name, room, "example"), 0;
}

int getloadavg(double *loads, int count) {
  for (int i = 0; i < count; ++i)
    loads[i] = 0;
  return count;
}
