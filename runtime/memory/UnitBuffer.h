//===- UnitBuffer.h - Values that a unit passes to its serial part --------===//
//
// When a loop computes and then prints, kernels store what is to be printed,
// and the host prints it afterwards. To kernels this memory is an ordinary
// array.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_MEMORY_UNITBUFFER_H
#define OFFLOAD_RUNTIME_MEMORY_UNITBUFFER_H

#include "support/RangeSet.h"

#include <cstdlib>

namespace offload::rt {

class Coherence;

class UnitBuffer {
public:
  UnitBuffer() = default;
  UnitBuffer(const UnitBuffer &) = delete;
  UnitBuffer &operator=(const UnitBuffer &) = delete;
  ~UnitBuffer() { std::free(Start); }

  /// Closes the buffer of an earlier unit that did not run. Null on failure.
  void *open(Coherence &View, uint64_t Bytes);
  void close(Coherence &View);

  Range range() const { return Range::sized(addressOf(Start), Size); }
  bool holds(Address A) const { return A - addressOf(Start) < Size; }

private:
  void *Start = nullptr;
  uint64_t Size = 0;
};

} // namespace offload::rt

#endif
