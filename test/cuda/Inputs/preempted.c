// Preloaded into a client. After each write to a socket, the thread pauses
// until the answer has long arrived, as if it had been preempted.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <sys/stat.h>
#include <sys/uio.h>
#include <unistd.h>

static ssize_t paused(int file, ssize_t written) {
  struct stat kind;
  if (!fstat(file, &kind) && S_ISSOCK(kind.st_mode))
    usleep(3000);
  return written;
}

ssize_t write(int file, const void *from, size_t bytes) {
  __typeof__(write) *next = dlsym(RTLD_NEXT, "write");
  return paused(file, next(file, from, bytes));
}

ssize_t writev(int file, const struct iovec *pieces, int count) {
  __typeof__(writev) *next = dlsym(RTLD_NEXT, "writev");
  return paused(file, next(file, pieces, count));
}
