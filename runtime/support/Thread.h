//===- Thread.h - Starting the runtime's own threads ----------------------===//
//
// Starts the threads that the runtime keeps for itself.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_THREAD_H
#define OFFLOAD_RUNTIME_SUPPORT_THREAD_H

#include "support/FloatMode.h"

#include <csignal>
#include <functional>
#include <memory>
#include <optional>
#include <pthread.h>

namespace offload::rt {

/// Runs \p Body on a new thread that takes none of the program's asynchronous
/// signals. Unlike std::thread, it survives a system that is out of threads.
inline std::optional<pthread_t> startThread(std::function<void()> Body) {
  sigset_t Blocked, Before;
  sigfillset(&Blocked);
  for (int Fault : {SIGSEGV, SIGBUS, SIGFPE, SIGILL, SIGPROF})
    sigdelset(&Blocked, Fault);
  pthread_sigmask(SIG_SETMASK, &Blocked, &Before);
  using Task = std::function<void()>;
  auto *Owned = new Task(std::move(Body));
  auto Run = [](void *Argument) -> void * {
    FloatMode().install();
    (*std::unique_ptr<Task>(static_cast<Task *>(Argument)))();
    return nullptr;
  };
  pthread_t Thread;
  int Failed = pthread_create(&Thread, nullptr, Run, Owned);
  pthread_sigmask(SIG_SETMASK, &Before, nullptr);
  if (!Failed)
    return Thread;
  delete Owned;
  return std::nullopt;
}

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_THREAD_H
