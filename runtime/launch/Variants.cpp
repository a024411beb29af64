//===- Variants.cpp - Choosing among the variants of a kernel -------------===//

#include "launch/Variants.h"

#include "abi/Cost.h"
#include "support/Settings.h"

#include <cassert>

namespace offload::rt {

using namespace abi;

Variants::Variants(const Kernel &K) : First(K.Variants), Count(K.NumVariants) {
  if (Count)
    return;
  First = Implied;
  Count = K.Group[0] ? 2 : 1;
  // Such kernels state no costs. These are typical of a product and of a walk.
  Implied[0] = {"plain", K.Names[EntryMain], K.Host[EntryMain], {}, 0, 0};
  Implied[0].Form = {{0, 0},    {K.Block[0], K.Block[1]}, 1, 0, {20, 20},
                     {600, 150}};
  Word Threads = std::max<Word>(K.Group[0] * K.Group[1], 1);
  Word Points = K.Tile[0] * K.Tile[1], Strip = std::max<Word>(K.Tile[2], 1);
  Word Slots = Points * Strip * (K.Flags & KernelTiledIfNarrow ? 60 : 10);
  Implied[1] = {"tiled", K.Names[EntryTiled], nullptr, {}, 0, 0};
  Implied[1].Form = {{K.Group[0], K.Group[1]},
                     {K.Tile[0], K.Tile[1]},
                     Strip,
                     0,
                     {20 * Points / Threads, Slots / Threads},
                     {600, Strip > 1 ? 700U : 100U}};
}

static bool fitsDevice(const Extents &Group, const Function &Entry,
                       const DeviceInfo &Info) {
  return itemsOf(Group) <= Entry.MaxGroup && Group[0] <= Info.MaxGroupSide[0] &&
         Group[1] <= Info.MaxGroupSide[1];
}

/// What the user has asked for comes before any cost; the lower the better.
static int rankOf(const Variant &V) {
  if (settings().Variants.find(V.Label) != std::string::npos)
    return 0;
  return V.Form.Group[0] && settings().Tiles.value_or(false) ? 1 : 2;
}

ChosenVariant chooseVariant(const Kernel &K, const Function *Entries,
                            const DeviceInfo &Info, const LaunchSize &Launch) {
  Machine On = {Info.ComputeUnits,
                std::max<Word>(Info.Threads / Info.ComputeUnits, 1)};
  ChosenVariant Best = {};
  std::optional<std::pair<int, double>> Least;
  Variants All(K);
  for (const Variant &V : All) {
    Function Entry =
        Info.isHost() ? Function{nullptr, V.Host} : Entries[&V - All.begin()];
    if ((!Entry.Handle && !Entry.Host) ||
        (V.BinBytes && Launch.BinBytes > V.BinBytes) ||
        scratchOf(V, Launch.Trips) > Launch.MostScratch ||
        V.Form.Group[0] > Launch.MostThreads)
      continue;
    for (Word Doublings = 0; Doublings <= V.Form.Doublings; ++Doublings) {
      Extents Group = {V.Form.Group[0] << Doublings, V.Form.Group[1], 1};
      if (!fitsDevice(Group, Entry, Info))
        break;
      std::pair Cost(rankOf(V), costOf(V.Form, On, Launch.Sizes.data(),
                                       Launch.Trips, Doublings));
      if (!Least || Cost < *Least) {
        Least = Cost;
        Best = {V, Entry, Group};
      }
    }
  }
  assert(Least && "the plain variant runs anywhere");
  return Best;
}

Word largestTile(const Kernel &K, size_t Axis) {
  Word Largest = 0;
  for (const Variant &V : Variants(K))
    if (V.Form.Group[0])
      Largest = std::max(Largest, V.Form.Tile[Axis]);
  return Largest;
}

} // namespace offload::rt
