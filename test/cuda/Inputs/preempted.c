// Preloaded into a client. After each write to a socket, the thread pauses
// until the answer has long arrived, as if it had been preempted. PoCL is about
// to store to the request, so its memory must not have been reused by then.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

ssize_t write(int file, const void *from, size_t bytes) {
  __typeof__(write) *next = dlsym(RTLD_NEXT, "write");
  struct stat kind;
  char before[1024];
  if (bytes > sizeof before || fstat(file, &kind) || !S_ISSOCK(kind.st_mode))
    return next(file, from, bytes);
  memcpy(before, from, bytes);
  ssize_t written = next(file, from, bytes);
  usleep(20000);
  if (memcmp(before, from, bytes)) {
    fputs("a request was overwritten while its writer still had it\n", stderr);
    abort();
  }
  return written;
}
