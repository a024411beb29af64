//===- RangeSet.h - Sets of host addresses --------------------------------===//
//
// Half-open ranges of host addresses, and sets of them. The device caches keep
// their state in these.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_RANGESET_H
#define OFFLOAD_RUNTIME_SUPPORT_RANGESET_H

#include <algorithm>
#include <cstdint>
#include <vector>

namespace offload::rt {

using Address = uint64_t;

inline Address addressOf(const void *P) {
  return reinterpret_cast<uintptr_t>(P);
}
inline char *pointerTo(Address A) {
  return reinterpret_cast<char *>(A); // NOLINT(performance-no-int-to-ptr)
}

/// [Begin, End).
struct Range {
  Address Begin = 0;
  Address End = 0;

  /// Stops at the end of the address space.
  static Range sized(Address Begin, uint64_t Size) {
    return {Begin, Size > ~Begin ? UINT64_MAX : Begin + Size};
  }
  static constexpr Range all() { return {0, UINT64_MAX}; }

  bool empty() const { return Begin >= End; }
  uint64_t size() const { return empty() ? 0 : End - Begin; }
  bool contains(Range R) const { return Begin <= R.Begin && R.End <= End; }
  bool overlaps(Range R) const { return !(*this & R).empty(); }
  Range operator&(Range R) const {
    return {std::max(Begin, R.Begin), std::min(End, R.End)};
  }
  /// The smallest range that holds both.
  Range hull(Range R) const {
    if (empty() || R.empty())
      return empty() ? R : *this;
    return {std::min(Begin, R.Begin), std::max(End, R.End)};
  }
  bool operator==(Range R) const { return Begin == R.Begin && End == R.End; }
  bool operator!=(Range R) const { return !(*this == R); }
};

/// Ranges in order, none empty and no two touching.
class RangeSet {
public:
  using Iterator = std::vector<Range>::const_iterator;

  RangeSet() = default;
  RangeSet(Range R) { add(R); }
  explicit RangeSet(std::vector<Range> Unordered);

  Iterator begin() const { return Ranges.begin(); }
  Iterator end() const { return Ranges.end(); }
  bool empty() const { return Ranges.empty(); }
  size_t count() const { return Ranges.size(); }
  uint64_t bytes() const;
  Range hull() const {
    return empty() ? Range() : Range{Ranges.front().Begin, Ranges.back().End};
  }

  /// The first range that ends after \p A.
  Iterator after(Address A) const {
    return std::partition_point(begin(), end(),
                                [A](Range R) { return R.End <= A; });
  }
  bool contains(Range R) const {
    auto It = after(R.Begin);
    return R.empty() || (It != end() && It->contains(R));
  }
  bool overlaps(Range R) const {
    auto It = after(R.Begin);
    return It != end() && It->overlaps(R);
  }
  bool contains(const RangeSet &Other) const;
  bool overlaps(const RangeSet &Other) const;

  /// The widest range around \p R that meets the set only where R does.
  Range gapAround(Range R) const;

  /// Calls Visit with each part of the set that lies in \p Within.
  template <typename Visitor> void forEach(Range Within, Visitor Visit) const {
    if (Within.empty())
      return;
    for (auto It = after(Within.Begin); It != end() && It->Begin < Within.End;
         ++It)
      Visit(*It & Within);
  }

  void add(Range R);
  void add(const RangeSet &Other);
  void remove(Range R);
  void remove(const RangeSet &Other);
  void clear() { Ranges.clear(); }

  RangeSet operator&(Range R) const;
  RangeSet operator&(const RangeSet &Other) const;
  RangeSet operator-(const RangeSet &Other) const;

  /// The set with every gap of at most \p Gap bytes filled.
  RangeSet bridged(uint64_t Gap) const;

private:
  /// Adds a range that starts no earlier than any in the set.
  void append(Range R, uint64_t Gap = 0);

  std::vector<Range> Ranges;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_RANGESET_H
