//===- GroupReductions.cpp - Combine results within work-groups -----------===//
//
//   for (i) sum += x[i];          one launch
//   for (i) y[i] = sum += x[i];   two
//   for (i) ++bins[key[i]];       counted in shared memory, and added once
//
// Each work-group combines the states of its threads, and the last to finish
// combines those of the groups. The order is fixed, so results repeat.
//
//===----------------------------------------------------------------------===//

#include "Mapping/Rewrites/Rewrites.h"

using namespace llvm;
using namespace offload;

bool offload::reduceInGroups(Mapping &Under) {
  constexpr unsigned MostWords = 16; // Each word is shuffled ten times.
  const Plan &P = Under.P;
  Reduce *Results = Under.V.Root.as<Reduce>();
  // A thread that meets a conflict returns, and would miss the barriers.
  // Cursors need a launch between counting and running.
  if (!Results || Results->Of == Reduce::Kind::Carried ||
      P.reducesOutOfOrder() || P.stateWords() > MostWords ||
      (!P.stateWords() && !Results->BinBytes) ||
      any_of(P.Privatizations, [](const Privatization &Priv) {
        return Priv.canFail() || Priv.Merge == Privatization::Merging::Scan;
      }))
    return false;
  if (Results->Of == Reduce::Kind::Scan) {
    // Each round gives a thread a short run, which it goes over twice.
    Node &Loop = Under.V.Root.child();
    Under.point().insertAbove(
        Band{Loop.as<Band>()->Dim, Binding::Unrolled, 1, abi::ScanRun});
    Under.point().insertAbove(Band{Loop.as<Band>()->Dim, Binding::Thread,
                                   abi::ScanRun, abi::FoldGroup});
    Loop.as<Band>()->Step = abi::ScanRun * abi::FoldGroup;
    Loop.as<Band>()->Count = 1;
  }
  Results->At = Reduce::Level::Workgroup;
  Under.V.Shape.Group[0] = Under.V.Shape.Tile[0] = abi::FoldGroup;
  Under.V.Shape.Group[1] = 1;
  return true;
}

bool offload::shareBins(Mapping &Under) {
  Reduce *Results = Under.V.Root.as<Reduce>();
  unsigned Arrays = 0;
  for (const Privatization &Priv : Under.P.Privatizations)
    if (Priv.Kind == Privatization::Accumulated) {
      if (Priv.Ordered)
        return false;
      ++Arrays;
    }
  if (!Arrays || Results->Of == Reduce::Kind::Scan)
    return false;
  // The rest is for combining states.
  Results->BinBytes = bit_floor(Under.Target.SharedBytes * 2 / 3 / Arrays);
  return true;
}
