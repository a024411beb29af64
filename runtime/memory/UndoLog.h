//===- UndoLog.h - Taking back stores to host memory ----------------------===//
//
// Saves host bytes before they are overwritten, so that OFFLOAD_VERIFY can run
// the serial loop from the same memory.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_MEMORY_UNDOLOG_H
#define OFFLOAD_RUNTIME_MEMORY_UNDOLOG_H

#include "support/RangeSet.h"

#include <array>
#include <bitset>
#include <map>

namespace offload::rt {

/// The old values of exactly the bytes that the runtime stored to, so that
/// undoing touches no others.
class UndoLog {
public:
  /// Past \p Budget bytes it gives up and frees them.
  explicit UndoLog(uint64_t Budget = UINT64_MAX) : Budget(Budget) {}

  /// Call before storing to \p R.
  void note(Range R);

  bool canUndo() const { return !Overflowed; }
  void undo();

private:
  static constexpr uint64_t PageBytes = 4096;
  struct Page {
    std::array<char, PageBytes> Old;
    std::bitset<PageBytes> Noted;
  };

  uint64_t Budget;
  bool Overflowed = false;
  std::map<Address, Page> Pages;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_MEMORY_UNDOLOG_H
