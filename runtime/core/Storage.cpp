//===- Storage.cpp - Device buffers that stand for host ranges ------------===//

#include "core/Storage.h"

namespace offload::rt {

Error copyOnDevice(Device &On, Location To, Location From, uint64_t Bytes) {
  if (!Bytes)
    return {};
  return persistently(On, [&] { return On.copy(To, From, Bytes); });
}

Error Storage::reserve(Range R, const RangeSet &Live,
                       const RangeSet &LivePristine) {
  auto First = Blocks.upper_bound(R.Begin), Last = First;
  if (R.empty() || (First != Blocks.end() && First->second.Extent.contains(R)))
    return {};
  Range Old;
  for (; Last != Blocks.end() && Last->second.Extent.overlaps(R); ++Last)
    Old = Old.hull(Last->second.Extent);

  // A range that creeps along an array must not copy it at every step.
  Range Tight = Old.hull(R), Roomy = Tight;
  if (!Old.empty()) {
    uint64_t Room = Old.size() / 4;
    Address Floor = First == Blocks.begin() ? 0 : std::prev(First)->first;
    Address Ceiling =
        Last == Blocks.end() ? UINT64_MAX : Last->second.Extent.Begin;
    if (R.Begin < Old.Begin && Old.Begin - R.Begin < Room)
      Roomy.Begin -= std::min(Room, Tight.Begin - Floor);
    if (R.End > Old.End && R.End - Old.End < Room)
      Roomy.End += std::min(Room, Ceiling - Tight.End);
  }
  Block Merged{Roomy, {}, {}};
  if (Roomy == Tight || Roomy.size() > On->capacity() / 16 ||
      On->allocate(Merged.bytes(), Merged.Data)) {
    Merged.Extent = Tight;
    OFFLOAD_TRY(On->allocate(Merged.bytes(), Merged.Data));
  }
  if (LivePristine.overlaps(Old))
    OFFLOAD_TRY(On->allocate(Merged.bytes(), Merged.Pristine));

  for (auto It = First; It != Last; ++It) {
    const Block &Part = It->second;
    Range Kept = (Live & Part.Extent).hull();
    OFFLOAD_TRY(copyOnDevice(*On, Merged.data(Kept.Begin),
                             Part.data(Kept.Begin), Kept.size()));
    Kept = (LivePristine & Part.Extent).hull();
    OFFLOAD_TRY(copyOnDevice(*On, Merged.pristine(Kept.Begin),
                             Part.pristine(Kept.Begin), Kept.size()));
  }
  Blocks.erase(First, Last);
  Address End = Merged.Extent.End;
  Blocks.emplace(End, std::move(Merged));
  return {};
}

Error Storage::forEach(const RangeSet &Set,
                       FunctionRef<Error(Block &, const RangeSet &)> Visit) {
  Range Hull = Set.hull();
  for (auto It = Blocks.upper_bound(Hull.Begin);
       It != Blocks.end() && It->second.Extent.Begin < Hull.End; ++It)
    if (Block &B = It->second; Set.overlaps(B.Extent))
      OFFLOAD_TRY(Visit(B, Set & B.Extent));
  return {};
}

Error Storage::moveTo(Device &Host, const RangeSet &Live) {
  std::map<Address, Block> Moved;
  for (const auto &[End, Old] : Blocks) {
    Range Kept = (Live & Old.Extent).hull();
    if (Kept.empty())
      continue;
    Block &New = Moved[End];
    New.Extent = Old.Extent;
    for (Buffer Block::*Part : {&Block::Data, &Block::Pristine}) {
      if (!(Old.*Part))
        continue;
      uint64_t Offset = Kept.Begin - Old.origin();
      OFFLOAD_TRY(Host.allocate(Old.bytes(), New.*Part));
      OFFLOAD_TRY(On->download(pointerTo((New.*Part).memory() + Offset),
                               (Old.*Part).at(Offset), Kept.size()));
    }
  }
  Blocks = std::move(Moved);
  On = &Host;
  return {};
}

void Storage::trim(Range Within, const RangeSet &Live) {
  for (auto It = Blocks.upper_bound(Within.Begin);
       It != Blocks.end() && It->second.Extent.Begin < Within.End;)
    It = Live.overlaps(It->second.Extent) ? std::next(It) : Blocks.erase(It);
}

} // namespace offload::rt
