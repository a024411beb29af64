//===- DeviceCache.cpp - One device's copy of host memory -----------------===//

#include "memory/DeviceCache.h"

#include "support/HostMemory.h"

namespace offload::rt {

/// Whether the bytes of \p Runs are all among those of a patch.
static bool isPatched(const Changes &Newer, const StridedRange &Runs) {
  return std::any_of(
      Newer.Patches.begin(), Newer.Patches.end(), [&](const Patch &P) {
        return P.Runs.contains(Runs) && P.Within.contains(coverOf(Runs));
      });
}

RangeSet DeviceCache::missing(const Access &A) const {
  RangeSet Missing = A.Needed - Valid;
  for (const StridedRange &Runs : A.NeededRuns)
    if (!Valid.contains(Runs.hull()) && !isPatched(Newer, Runs))
      Missing.add(coverOf(Runs) - Valid);
  return Missing;
}

bool DeviceCache::hasRoomFor(const Access &A) const {
  constexpr size_t MostPatches = 64;
  return Newer.Patches.size() < MostPatches ||
         std::all_of(
             A.StoredRuns.begin(), A.StoredRuns.end(),
             [&](const StridedRange &L) { return isPatched(Newer, L); });
}

Error DeviceCache::reserve(Range R, const void *Owner) {
  // Downloads must be done with what a command may change, and with a block
  // that moves.
  if (!UnderWay.empty())
    finishWriteBacksIn(Blocks.spans(R) ? R : Range::all());
  return Blocks.reserve(R, Owner, Held, Newer.Masked);
}

Range DeviceCache::rowsAhead(Range Missing) {
  constexpr unsigned ManyRows = 8;
  Block &B = Blocks.at(Missing.Begin);
  if (!B.IsCreeping || ++B.Loads <= ManyRows || B.Used.empty())
    return {};
  // Prefetches as many bytes as the loop has covered, in the same direction.
  uint64_t Reach = B.Used.size();
  if (Missing.End > B.Used.End)
    return readablePrefix(Range::sized(Missing.End, Reach) & B.Extent);
  Range Below =
      Range{Missing.Begin - std::min(Reach, Missing.Begin), Missing.Begin} &
      B.Extent;
  return Missing.Begin < B.Used.Begin && isReadable(Below) ? Below : Range();
}

Error DeviceCache::load(const RangeSet &Wanted, const RangeSet &Readable) {
  return Blocks.forEach(Wanted, [&](Block &B, const RangeSet &Part) {
    OFFLOAD_TRY(rt::load(*On, B, Part, Readable, Newer));
    Valid.add(Part);
    Held.add(Part);
    return Error();
  });
}

Error DeviceCache::protect(const Access &A, Snapshot &Undo) {
  if (Newer.Masked.contains(A.MaybeStored))
    return {};
  RangeSet Fresh = A.MaybeStored - Newer.Exact - Newer.Masked;
  return Blocks.forEach(Fresh, [&](Block &B, const RangeSet &Part) {
    if (!B.Pristine)
      OFFLOAD_TRY(On->allocate(B.bytes(), B.Pristine));
    for (Range R : Part.bridged(MiB) - Newer.Masked) {
      OFFLOAD_TRY(copyOnDevice(*On, B.pristine(R.Begin), B.use(R), R.size()));
      Undo.InPristine.add(R);
    }
    return Error();
  });
}

Error DeviceCache::save(const Access &A, bool AlsoValid, Snapshot &Undo) {
  RangeSet Precious =
      (A.Written & (AlsoValid ? Held : Newer.Cover)) - Undo.InPristine;
  for (Range R : Precious.bridged(MiB)) {
    Snapshot::Copy Saved{R, {}};
    OFFLOAD_TRY(On->allocate(R.size(), Saved.Values));
    OFFLOAD_TRY(copyOnDevice(*On, Saved.Values.at(), Blocks.at(R.Begin).use(R),
                             R.size()));
    Undo.Copies.push_back(std::move(Saved));
  }
  return {};
}

Error DeviceCache::rollBack(const Access &A, const Snapshot &Undo) {
  RangeSet Spoiled = A.Written;
  auto Restore = [&](Range R, Location From) {
    if (!copyOnDevice(*On, Blocks.at(R.Begin).use(R), From, R.size()))
      Spoiled.remove(R);
  };
  for (Range R : Undo.InPristine)
    Restore(R, Blocks.at(R.Begin).pristine(R.Begin));
  for (const Snapshot::Copy &Saved : Undo.Copies)
    Restore(Saved.Of, Saved.Values.at());
  if (Newer.Cover.overlaps(Spoiled))
    return {Reason::DeviceError, "results on the device were overwritten"};
  drop(Spoiled);
  return {};
}

void DeviceCache::addPatch(StridedRange Runs) {
  if (Newer.Exact.contains(Runs.hull()) || isPatched(Newer, Runs))
    return;
  // Fields that different loops wrote may add up to whole structs.
  for (auto It = Newer.Patches.begin(); It != Newer.Patches.end(); ++It)
    if (std::optional<StridedRange> Both = It->Runs.joined(Runs);
        Both && It->Within.contains(coverOf(It->Runs)) &&
        Blocks.at(Both->Begin).Extent.contains(Both->hull())) {
      Newer.Patches.erase(It);
      if (Both->isSolid())
        return commit(Access::storing(Both->hull()));
      return addPatch(*Both);
    }
  RangeSet Cover = coverOf(Runs);
  Newer.Cover.add(Cover);
  Held.add(Cover);
  Newer.Patches.push_back({Runs, std::move(Cover)});
}

void DeviceCache::commit(const Access &A) {
  if (!Newer.Exact.contains(A.Stored)) {
    Newer.Exact.add(A.Stored);
    Newer.Masked.remove(A.Stored);
    removeFromPatches(A.Stored);
    Newer.Cover.add(A.Stored);
    Valid.add(A.Stored);
    Held.add(A.Stored);
  }
  if (!Newer.Masked.contains(A.MaybeStored)) {
    Newer.Masked.add(A.MaybeStored - Newer.Exact);
    Newer.Cover.add(A.MaybeStored);
  }
  for (const StridedRange &Runs : A.StoredRuns)
    addPatch(Runs);
}

void DeviceCache::removeFromPatches(const RangeSet &Set) {
  std::vector<Patch> &Patches = Newer.Patches;
  for (Patch &P : Patches)
    P.Within.remove(Set);
  Patches.erase(std::remove_if(Patches.begin(), Patches.end(),
                               [](const Patch &P) { return P.Within.empty(); }),
                Patches.end());
}

void DeviceCache::removeChanges(const RangeSet &Set) {
  Newer.Exact.remove(Set);
  Newer.Masked.remove(Set);
  Newer.Cover.remove(Set);
  removeFromPatches(Set);
}

void DeviceCache::markWrittenBack(const RangeSet &Due) {
  removeChanges(Due);
  Held.remove(Due - Valid);
}

Error DeviceCache::writeBack(const RangeSet &Wanted, UndoLog *Log) {
  finishWriteBacksIn(Wanted);
  if (!Newer.Cover.overlaps(Wanted))
    return {};
  RangeSet Due = Newer.Cover & Wanted;
  OFFLOAD_TRY(Blocks.forEach(Due, [&](Block &B, const RangeSet &Part) {
    return store(*On, B, Part, Newer, Log);
  }));
  markWrittenBack(Due);
  return {};
}

void DeviceCache::startWriteBack(const RangeSet &Wanted, const Event &Written,
                                 UndoLog *Log) {
  finishWriteBacksIn(Wanted);
  WriteBack &New = UnderWay.emplace_back();
  New.Due = (Newer.Cover & Wanted) - Newer.Masked;
  (void)Blocks.forEach(New.Due, [&](Block &B, const RangeSet &Part) {
    for (Download &Job : planStore(B, Part, Newer, Log))
      New.Jobs.push_back(std::move(Job));
    return Error();
  });
  for (Download &Job : New.Jobs) {
    Job.From.IdleAfter = Written;
    On->start(Job);
  }
}

void DeviceCache::finishWriteBacks() {
  for (; !UnderWay.empty(); UnderWay.pop_front())
    if (!completeAll(*On, UnderWay.front().Jobs))
      markWrittenBack(UnderWay.front().Due);
}

void DeviceCache::finishWriteBacksIn(const RangeSet &Set) {
  if (std::any_of(UnderWay.begin(), UnderWay.end(),
                  [&](const WriteBack &W) { return W.Due.overlaps(Set); }))
    finishWriteBacks();
}

void DeviceCache::drop(const RangeSet &Set) {
  finishWriteBacksIn(Set);
  if (!Held.overlaps(Set))
    return;
  removeChanges(Set);
  Valid.remove(Set);
  Held.remove(Set);
}

Error DeviceCache::evictAllBut(const RangeSet &Keep, UndoLog *Log) {
  RangeSet Leaving;
  (void)Blocks.forEach(Range::all(), [&](Block &B, const RangeSet &) {
    if (!Keep.contains(B.Extent))
      Leaving.add(B.Extent);
    return Error();
  });
  OFFLOAD_TRY(writeBack(Leaving, Log));
  drop(Leaving);
  trim(Range::all());
  return {};
}

Error DeviceCache::evacuate(Device &Host) {
  drop(Held - Newer.Cover);
  OFFLOAD_TRY(Blocks.moveTo(Host, Held));
  On = &Host;
  return {};
}

void DeviceCache::clear() {
  drop(Range::all());
  Blocks.clear();
}

} // namespace offload::rt
