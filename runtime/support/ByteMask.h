//===- ByteMask.h - One bit for each byte of a range ----------------------===//
//
// A bit for each byte of a range, to say which of them a kernel changed.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_BYTEMASK_H
#define OFFLOAD_RUNTIME_SUPPORT_BYTEMASK_H

#include "support/RangeSet.h"

namespace offload::rt {

class ByteMask {
public:
  /// All clear.
  explicit ByteMask(Range Over);

  /// Bit J of byte I stands for address Over.Begin + 8 * I + J.
  void *data() { return Words.data(); }
  uint64_t bytes() const { return (Over.size() + 7) / 8; }

  void assign(Range R, bool Value);

  /// Calls Visit with each run of set bits in \p Within.
  template <typename Visitor> void forEach(Range Within, Visitor Visit) const {
    for (Address A = Within.Begin;
         (A = next(A, Within.End, true)) < Within.End;) {
      Range Run{A, next(A, Within.End, false)};
      Visit(Run);
      A = Run.End;
    }
  }

  /// A few ranges in \p Within that hold all of its set bits.
  RangeSet coarsely(Range Within) const;

  /// Stores to the addresses in \p Within whose bits are set, and to no others.
  /// \p Values starts with the byte for Within.Begin.
  void store(Range Within, const char *Values) const;

private:
  /// The first address from \p From whose bit is \p Value, or \p End.
  Address next(Address From, Address End, bool Value) const;

  Range Over;
  std::vector<uint64_t> Words;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_BYTEMASK_H
