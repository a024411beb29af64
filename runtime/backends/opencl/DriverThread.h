//===- DriverThread.h - A thread for calls that may never return ----------===//
//
// A call into a remote driver may hang. Made on another thread, it can be
// abandoned.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_BACKENDS_OPENCL_DRIVERTHREAD_H
#define OFFLOAD_RUNTIME_BACKENDS_OPENCL_DRIVERTHREAD_H

#include "support/FunctionRef.h"

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>

namespace offload::rt::cl {

/// Runs tasks in order. One that hangs keeps the thread for good, so a
/// DriverThread is never destroyed, and a task owns everything that it touches.
class DriverThread {
public:
  /// Null if the system is out of threads.
  static DriverThread *create();

  /// Returns how many tasks there have been, this one included.
  uint64_t post(std::function<void()> Task);

  /// Waits up to \p Seconds for the first \p Count tasks to be done.
  bool await(uint64_t Count, double Seconds);

  uint64_t done();

private:
  DriverThread() = default;
  [[noreturn]] void work();

  std::mutex Mutex;
  std::condition_variable Posted, Finished;
  std::deque<std::function<void()>> Tasks;
  uint64_t Total = 0, Done = 0;
};

} // namespace offload::rt::cl

#endif // OFFLOAD_RUNTIME_BACKENDS_OPENCL_DRIVERTHREAD_H
