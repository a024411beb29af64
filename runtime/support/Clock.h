//===- Clock.h - Monotonic time -------------------------------------------===//
//
// One monotonic clock, in seconds, for all measurements.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_CLOCK_H
#define OFFLOAD_RUNTIME_SUPPORT_CLOCK_H

#include <chrono>

namespace offload::rt {

/// Seconds since an arbitrary moment.
inline double now() {
  using namespace std::chrono;
  return duration<double>(steady_clock::now().time_since_epoch()).count();
}

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_CLOCK_H
