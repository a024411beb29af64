//===- Cost.h - What a variant of a kernel costs --------------------------===//
//
// The compiler emits several variants of a kernel, and describes each by a
// Shape. The runtime knows the sizes, and launches the cheapest. The compiler
// asks the same formula which variants can ever win.
//
// A variant cuts the extents into tiles, and the innermost loop of each point
// into strips. It is limited either by how fast the compute units issue
// instructions, or by how long each wave of threads takes from start to end.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_ABI_COST_H
#define OFFLOAD_RUNTIME_ABI_COST_H

#include "abi/Kernel.h"

#include <algorithm>

namespace offload::abi {

struct Machine {
  Word Units;           ///< Compute units, or host threads.
  Word ResidentThreads; ///< On each.
};

/// In cycles, for a launch whose innermost loop has \p Trips iterations.
inline double costOf(const Shape &S, const Machine &On, const Word *Extents,
                     Word Trips, Word Doublings = 0) {
  constexpr double Subgroup = 32;
  auto Pieces = [](Word Size, Word Piece) {
    Word Whole = (std::max<Word>(Size, 1) - 1) / std::max<Word>(Piece, 1);
    return double(Whole) + 1;
  };
  double Tiles = Pieces(Extents[0], S.Tile[0]) * Pieces(Extents[1], S.Tile[1]) *
                 double(Extents[2]);
  double Strips = Pieces(Trips, S.Strip << Doublings);
  auto Total = [&](const Effort &E) {
    return double(E.Once) + Strips * double(E.PerStrip);
  };
  double Group = double((S.Group[0] << Doublings) * S.Group[1]);
  double Threads = S.Group[0] ? Tiles * Group : Tiles;
  double Busy = std::clamp(S.Group[0] ? Tiles : Threads / Subgroup, 1.0,
                           double(On.Units));
  double Waves = std::max(Threads / double(On.Units * On.ResidentThreads), 1.0);
  return Threads * Total(S.Issue) / (Busy * SlotsPerCycle) +
         Waves * Total(S.Latency);
}

} // namespace offload::abi

#endif // OFFLOAD_RUNTIME_ABI_COST_H
