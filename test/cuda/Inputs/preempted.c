// Preloaded into a client. After each write to a socket, the thread pauses
// until the answer has long arrived, as if it had been preempted. PoCL is about
// to store to the request, so the caller that owns it must not be woken yet.
#define _GNU_SOURCE
#include <dlfcn.h>
#include <poll.h>
#include <pthread.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

// A request starts with the message, and ends with the caller's condition.
enum { REQUEST_BYTES = 5000 };
static _Atomic uintptr_t being_sent;
static _Thread_local int reads_replies;

ssize_t write(int file, const void *from, size_t bytes) {
  __typeof__(write) *next = dlsym(RTLD_NEXT, "write");
  struct stat kind;
  if (bytes > REQUEST_BYTES || fstat(file, &kind) || !S_ISSOCK(kind.st_mode))
    return next(file, from, bytes);
  being_sent = (uintptr_t)from;
  ssize_t written = next(file, from, bytes);
  usleep(10000);
  being_sent = 0;
  return written;
}

int poll(struct pollfd *files, nfds_t count, int timeout) {
  __typeof__(poll) *next = dlsym(RTLD_NEXT, "poll");
  reads_replies = 1;
  return next(files, count, timeout);
}

int pthread_cond_signal(pthread_cond_t *condition) {
  if (reads_replies && (uintptr_t)condition - being_sent < REQUEST_BYTES) {
    fputs("a caller was woken while the writer still had its request\n",
          stderr);
    abort();
  }
  __typeof__(pthread_cond_signal) *next =
      dlvsym(RTLD_NEXT, "pthread_cond_signal", "GLIBC_2.3.2");
  return next(condition);
}
