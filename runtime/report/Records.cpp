//===- Records.cpp - What the process remembers of the program ------------===//

#include "report/Records.h"

#include <algorithm>
#include <cstring>

namespace offload::rt {

Records &Records::get() {
  static Records &Instance = *new Records;
  return Instance;
}

void Records::clearCounts() {
  for (RegionRecord &Region : Regions) {
    RegionRecord Blank;
    Blank.Where = Region.Where;
    Blank.Function = Region.Function;
    Region = Blank;
  }
  Verified.clear();
}

/// The record that \p State leads to. Find runs under the lock, the first time.
template <typename Record, typename Finder>
static Record &cached(void *&State, Finder Find) {
  void *Known = __atomic_load_n(&State, __ATOMIC_ACQUIRE);
  if (!Known) {
    Records &All = Records::get();
    std::scoped_lock Lock(All.Mutex);
    Known = &Find(All);
    __atomic_store_n(&State, Known, __ATOMIC_RELEASE);
  }
  return *static_cast<Record *>(Known);
}

static Place &intern(Records &All, const char *File, uint64_t Line) {
  Place Copy{File ? File : "", Line};
  return All.Places.try_emplace({Copy.File, Line}, Copy).first->second;
}

const Place &placeOf(abi::Site *Site) {
  static abi::Site Nowhere;
  Site = Site ? Site : &Nowhere;
  return cached<Place>(Site->State, [&](Records &All) -> Place & {
    return intern(All, Site->File, Site->Line);
  });
}

bool isFromNewerCompiler(const abi::Unit &Unit) {
  if (Unit.Version != abi::AbiVersion)
    return Unit.Version > abi::AbiVersion;
  const abi::RecordSizes &Theirs = Unit.Sizes, &Ours = abi::CurrentSizes;
  return Theirs.Unit > Ours.Unit || Theirs.Array > Ours.Array ||
         Theirs.SpanInfo > Ours.SpanInfo || Theirs.Kernel > Ours.Kernel ||
         Theirs.Field > Ours.Field || Theirs.Image > Ours.Image ||
         Theirs.Call > Ours.Call;
}

/// Names the unit's history file, so it must not change for released objects.
static uint64_t identify(const abi::Unit &Unit) {
  Hasher Hash;
  Hash.add(Unit.Version).add(Unit.Hash);
  if (isFromNewerCompiler(Unit))
    return Hash.value();
  Hash.add(Unit.Flags).add(Unit.Spans, Unit.NumSpans * sizeof *Unit.Spans);
  for (Word A = 0; A < Unit.NumArrays; ++A)
    Hash.add(Unit.Arrays[A].Flags)
        .add(Unit.Arrays[A].Granule)
        .add(Unit.Arrays[A].MayEqual);
  for (Word K = 0; K < Unit.NumKernels; ++K) {
    const abi::Kernel &Kernel = Unit.Kernels[K];
    const char *Name = Kernel.Names[abi::EntryMain];
    Hash.add(Name ? Name : "").add(Kernel.Host[abi::EntryMain] != nullptr);
  }
  if (Unit.Version == 1)
    return Hash.add(Unit.Ptx ? std::strlen(Unit.Ptx) : 0)
        .add(Unit.SpirvBytes)
        .value();
  for (Word I = 0; I < Unit.NumImages; ++I)
    Hash.add(Unit.Images[I].Target).add(Unit.Images[I].Size);
  return Hash.value();
}

UnitRecord &recordOf(abi::Unit &Unit) {
  return cached<UnitRecord>(Unit.State, [&](Records &All) -> UnitRecord & {
    const Place *Where = &intern(All, Unit.File, Unit.Line);
    uint64_t Identity = identify(Unit);
    auto [It, IsNew] = All.Units.try_emplace({Where, Identity});
    if (IsNew) {
      It->second.Where = Where;
      It->second.Identity = Identity;
      It->second.Index = All.Units.size() - 1;
    }
    return It->second;
  });
}

RegionRecord &recordOf(abi::Region &Region) {
  return cached<RegionRecord>(
      Region.State, [&](Records &All) -> RegionRecord & {
        const Place *Where = &intern(All, Region.File, Region.Line);
        std::string Function = Region.Function ? Region.Function : "";
        RegionRecord *&Record = All.RegionIndex[{Where, Function}];
        if (!Record) {
          Record = &All.Regions.emplace_back();
          Record->Where = Where;
          Record->Function = Function;
        }
        return *Record;
      });
}

LoopTally *noteSerialLoop(RegionRecord *Region, const Place &Where,
                          const char *Tag, const std::string &Detail,
                          uint64_t Runs) {
  if (!Region)
    return nullptr;
  std::scoped_lock Lock(Records::get().Mutex);
  LoopTally &Loop = Region->SerialLoops[{&Where, Tag ? Tag : ""}];
  Loop.Runs += Runs;
  Loop.Detail = Detail;
  return &Loop;
}

LoopTally *noteRefusedLoop(RegionRecord *Region, const abi::RefusedLoop &Loop) {
  if (!Region)
    return nullptr;
  const Place &Where = placeOf(Loop.Where);
  const Place *Cause = Loop.Cause ? &placeOf(Loop.Cause) : nullptr;
  std::scoped_lock Lock(Records::get().Mutex);
  auto &List = Loop.Kind == abi::RefusedLoop::IsSerial ? Region->SerialLoops
                                                       : Region->HostLoops;
  LoopTally &Tally = List[{&Where, Loop.Where->Reason}];
  if (!Tally.Runs++) {
    Tally.Detail = Loop.Why;
    Tally.Fix = Loop.Fix;
    Tally.Cause = Cause;
    Tally.IsTimeLoop = Loop.Kind == abi::RefusedLoop::IsTimeLoop;
  }
  return &Tally;
}

LoopTally *noteQuietLoop(RegionRecord *Region, const Place &Where,
                         const char *Tag) {
  LoopTally *Quiet = noteSerialLoop(
      Region, Where, Tag, "the loops inside it are too short to launch");
  if (!Quiet)
    return nullptr;
  std::scoped_lock Lock(Records::get().Mutex);
  if (auto Refused = Region->HostLoops.find({&Where, Tag});
      Refused != Region->HostLoops.end()) {
    Quiet->Detail = Refused->second.Detail +
                    ", and what is parallel inside it is too short to launch";
    Quiet->Fix = Refused->second.Fix;
    Quiet->Cause = Refused->second.Cause;
  }
  return Quiet;
}

bool hasOtherReason(const RegionRecord &Region, const Place &Where,
                    const char *Tag) {
  std::scoped_lock Lock(Records::get().Mutex);
  return std::any_of(Region.SerialLoops.begin(), Region.SerialLoops.end(),
                     [&](const auto &Loop) {
                       return Loop.first.first == &Where &&
                              Loop.first.second != Tag;
                     });
}

void noteHostWork(RegionRecord *Region, const Place &Where, const Meter &Spent,
                  bool IsFlush) {
  if (!Region || !(Spent.BytesFromDevice || Spent.BytesToDevice))
    return;
  std::scoped_lock Lock(Records::get().Mutex);
  Region->Spent += Spent;
  if (Spent.BytesFromDevice) {
    auto &Sync = Region->HostSyncs[{&Where, ""}];
    Sync.Bytes += Spent.BytesFromDevice;
    ++Sync.Runs;
    Sync.Seconds += Spent.TransferSeconds;
    Sync.IsFlush |= IsFlush;
  }
}

void noteMappedCopies(const Meter &Spent) {
  Records &All = Records::get();
  std::scoped_lock Lock(All.Mutex);
  if (All.Latest)
    All.Latest->Spent += Spent;
}

} // namespace offload::rt
