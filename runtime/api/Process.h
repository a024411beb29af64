//===- Process.h - The runtime's life in a process ------------------------===//
//
// Nothing here has a destructor, so regions work before main and after it.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_API_PROCESS_H
#define OFFLOAD_RUNTIME_API_PROCESS_H

#include "policy/Dispatch.h"

namespace offload::rt {

/// What the entry points test before they do anything else.
struct FastPath {
  /// Entering a region takes no more than clearing its frame.
  static inline std::atomic<bool> IsOpen = false;
  /// A unit with less work runs serially, unless its data is on a device.
  static inline std::atomic<Word> SerialBelow = 0;
};

/// Reads the settings and installs the hooks, the first time.
void ensureStarted();

/// Call when a range has been mapped or unmapped.
void updateFastPath();

ThreadState &threadState();

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_API_PROCESS_H
