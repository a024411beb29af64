//===- Footprint.h - The memory that one execution of a unit uses ---------===//
//
// Turns a unit's spans into sets of addresses, groups the arrays that must
// share a device buffer, and runs the alias test that the compiler left for run
// time.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_LAUNCH_FOOTPRINT_H
#define OFFLOAD_RUNTIME_LAUNCH_FOOTPRINT_H

#include "launch/Extent.h"
#include "launch/Windows.h"
#include "memory/Access.h"
#include "memory/Coherence.h"

namespace offload::rt {

/// A unit's spans at their real addresses, known not to overlap harmfully.
struct Footprint {
  /// Their hulls do not overlap.
  std::vector<Access> Accesses;
  /// For each array that has any of WindowFlags.
  std::vector<Range> Windows;
  /// For each array, what it may store to.
  std::vector<Extent> Stores;
  /// What kernels may read although the serial code would not. On host threads
  /// all of it has to be readable.
  RangeSet Speculated;
  /// What the host reads and stores for the unit.
  RangeSet Cells, WrittenCells;

  /// Row pointers, as they were when this was made.
  struct Table {
    Range From;
    std::vector<char> Contents;
  };
  std::vector<Table> Tables;
  /// Set if only x86's tolerance of misaligned accesses lets the loops run.
  Error Misaligned;
  /// Unreadable memory was left out, so this holds for the moment only.
  bool IsClipped = false;
  /// The serial loops touch nothing else, whatever the data.
  bool IsComplete = true;

  /// Whether the row pointers are unchanged.
  bool isCurrent(Coherence &View) const;
};

/// Fails if a written array overlaps another, or memory is out of reach.
Error findFootprint(const abi::Unit &Unit, const abi::Call &Call,
                    const Windows &Learned, Coherence &View, Footprint &Result);

/// The footprint of part of a launch, in a unit that passed findFootprint and
/// has neither windows nor tables. Only spans in the mask \p Exact stay exact.
Error findSliceFootprint(const abi::Unit &Unit, const abi::Call &Call,
                         const abi::Span *Spans, Word Exact, Footprint &Result);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_LAUNCH_FOOTPRINT_H
