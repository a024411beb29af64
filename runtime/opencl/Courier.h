//===- Courier.h - A thread for calls that may never return ---------------===//

#ifndef OFFLOAD_RUNTIME_OPENCL_COURIER_H
#define OFFLOAD_RUNTIME_OPENCL_COURIER_H

#include "support/FunctionRef.h"

#include <condition_variable>
#include <cstdint>
#include <deque>
#include <functional>
#include <mutex>

namespace offload::rt::cl {

/// Runs errands in order. One that hangs keeps the thread for good, so a
/// Courier is never destroyed, and an errand owns everything that it touches.
class Courier {
public:
  /// Null if the system is out of threads.
  static Courier *hire();

  /// Returns how many errands there have been, this one included.
  uint64_t post(std::function<void()> Errand);

  /// Waits up to \p Seconds for the first \p Count errands to be done.
  bool await(uint64_t Count, double Seconds);

  uint64_t done();

private:
  Courier() = default;
  [[noreturn]] void work();

  std::mutex Mutex;
  std::condition_variable Posted, Finished;
  std::deque<std::function<void()>> Errands;
  uint64_t Total = 0, Done = 0;
};

} // namespace offload::rt::cl

#endif // OFFLOAD_RUNTIME_OPENCL_COURIER_H
