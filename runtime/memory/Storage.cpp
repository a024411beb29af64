//===- Storage.cpp - Device buffers that stand for host ranges ------------===//

#include "memory/Storage.h"

namespace offload::rt {

Error copyOnDevice(Device &On, Location To, Location From, uint64_t Bytes) {
  if (!Bytes)
    return {};
  return withRetry(On, [&] { return On.copy(To, From, Bytes); });
}

Error Storage::allocate(Block &B) {
  OFFLOAD_TRY(On->allocate(B.bytes(), B.Data, &B.Inherited));
  // Without an event here, no upload to the block could overlap later kernels.
  if (B.Inherited.isEnd() && B.bytes() >= MiB)
    (void)On->record(B.Inherited, /*IsTimed=*/false);
  B.Data.LastUse = B.Inherited;
  return {};
}

Error Storage::reserve(Range R, const void *Owner, const RangeSet &Live,
                       const RangeSet &LivePristine) {
  if (spans(R))
    return {};
  auto First = Blocks.upper_bound(R.Begin), Last = First;
  while (Last != Blocks.end() && Last->second.Extent.overlaps(R))
    ++Last;

  // Rows that a host loop visits one by one should not get a buffer each.
  const uint64_t MostSlack = On->capacity() / 16;
  auto IsEarlierRow = [&](const Block &B) {
    uint64_t Together = B.Extent.hull(R).size();
    return Owner && B.Owner == Owner && R.size() <= MiB &&
           Together <=
               std::min(B.Extent.size() + R.size() + 256 * KiB, MostSlack);
  };
  if (First == Last) {
    if (First != Blocks.begin() && IsEarlierRow(std::prev(First)->second))
      --First;
    else if (Last != Blocks.end() && IsEarlierRow(Last->second))
      ++Last;
  }
  bool IsCreeping = First != Last && IsEarlierRow(First->second);
  Block Merged;
  Range Old;
  for (auto It = First; It != Last; ++It) {
    Old = Old.hull(It->second.Extent);
    IsCreeping |= It->second.IsCreeping;
    Merged.Loads += It->second.Loads;
  }

  // A range that creeps along an array must not copy it at every step.
  Range Tight = Old.hull(R), Roomy = Tight;
  if (!Old.empty()) {
    uint64_t Room = Old.size() / 4;
    if (IsCreeping)
      Room = std::max(Room, std::clamp(Tight.size(), 64 * KiB, 64 * MiB));
    Address Floor = First == Blocks.begin() ? 0 : std::prev(First)->first;
    Address Ceiling =
        Last == Blocks.end() ? UINT64_MAX : Last->second.Extent.Begin;
    if (R.Begin < Old.Begin && Old.Begin - R.Begin <= Room)
      Roomy.Begin -= std::min(Room, Tight.Begin - Floor);
    if (R.End > Old.End && R.End - Old.End <= Room)
      Roomy.End += std::min(Room, Ceiling - Tight.End);
  }
  Merged.Extent = Roomy;
  Merged.Owner = Owner;
  Merged.IsCreeping = IsCreeping;
  if (Roomy == Tight || Roomy.size() > MostSlack || allocate(Merged)) {
    Merged.Extent = Tight;
    OFFLOAD_TRY(allocate(Merged));
  }
  if (LivePristine.overlaps(Old))
    OFFLOAD_TRY(On->allocate(Merged.bytes(), Merged.Pristine));

  for (auto It = First; It != Last; ++It) {
    Block &Part = It->second;
    Range Kept = (Live & Part.Extent).hull();
    OFFLOAD_TRY(
        copyOnDevice(*On, Merged.use(Kept), Part.use(Kept), Kept.size()));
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
