//===- Coherence.cpp - Which side has each byte ---------------------------===//

#include "memory/Coherence.h"

#include "device/Devices.h"

#include <cassert>

namespace offload::rt {

Coherence::Scope::Scope(Coherence &View) {
  if (View.Shared || !isSharing())
    return;
  View.Shared = &Mappings::get();
  View.Shared->Mutex.lock();
  Locked = &View;
}

Coherence::Scope::~Scope() {
  if (Locked)
    std::exchange(Locked->Shared, nullptr)->Mutex.unlock();
}

bool Coherence::isSharing() { return Mappings::Exist && isAnyDriverOpen(); }

bool Coherence::isResident() const {
  return isSharing() ||
         std::any_of(Own.begin(), Own.end(),
                     [](const DeviceCache &M) { return !M.empty(); });
}

bool Coherence::isHostCurrent() {
  bool IsCurrent = true;
  forEachCache([&](DeviceCache &M) { IsCurrent &= M.newer().empty(); });
  return IsCurrent;
}

/// Widens a host access that is one of many scattered ones. The fixed cost of a
/// copy equals that of some 100 KB, so each access fetches 1 KiB more than the
/// last. The waste stays near what the accesses cost anyway, and an array of N
/// bytes is back after O(sqrt(N)) accesses.
Range Coherence::aroundScattered(Range R) {
  if (!noteScatteredAccess())
    return R;
  uint64_t Reach = Accesses * KiB;
  return {R.Begin - std::min(R.Begin, Reach), saturatingAdd(R.End, Reach)};
}

void Coherence::acquire(Range R, bool Write) {
  bool IsClear = true;
  forEachCache([&](DeviceCache &M) {
    IsClear &= !(Write ? M.held() : M.newer()).overlaps(R);
  });
  if (IsClear)
    return;
  R = aroundScattered(R);
  Write ? writeOnHost(R) : readOnHost(R);
}

void Coherence::readOnHost(const RangeSet &Set) {
  forEachCache([&](DeviceCache &M) { writeBackOrDie(M, Set, Log); });
}

void Coherence::writeOnHost(const RangeSet &Set) {
  forEachCache([&](DeviceCache &M) {
    writeBackOrDie(M, Set, Log);
    M.drop(Set);
  });
}

Range Coherence::openWindow(Range R, bool Write) {
  auto Obstacles = [Write](const DeviceCache &M) -> const RangeSet & {
    return Write ? M.held() : M.newer();
  };
  // A loop that keeps coming back is walking through an array, so the steps
  // grow. They stay within the run of bytes that it is in.
  Range Wanted;
  forEachCache([&](DeviceCache &M) {
    if (!Obstacles(M).overlaps(R))
      return;
    uint64_t Step = std::min(2 * Pulled, 16 * MiB);
    Range Around{R.Begin - std::min(R.Begin, Step), saturatingAdd(R.End, Step)};
    Range Run = *Obstacles(M).after(R.Begin);
    Wanted = Wanted.hull(R).hull(Around & Run);
  });
  if (!Wanted.empty()) {
    Pulled += Wanted.size();
    Wanted = Wanted.hull(aroundScattered(R));
    Write ? writeOnHost(Wanted) : readOnHost(Wanted);
  }
  Range Window = Range::all();
  forEachCache(
      [&](DeviceCache &M) { Window = Window & Obstacles(M).gapAround(R); });
  return Window;
}

void Coherence::forget(Range R) {
  forEachCache([&](DeviceCache &M) {
    M.drop(R);
    M.trim(R);
  });
}

void Coherence::flush() {
  forEachCache([&](DeviceCache &M) {
    writeBackOrDie(M, Range::all(), Log);
    M.clear();
  });
}

void Coherence::endRegion() {
  for (DeviceCache &M : Own) {
    writeBackOrDie(M, Range::all());
    M.clear();
  }
}

DeviceCache &Coherence::cacheFor(Device &On, const Access &A, unsigned Bank) {
  // An array that is partly mapped goes where most of it belongs.
  bool IsMapped = Shared && !On.info().InPlace && !Bank &&
                  2 * (A.Touched & Shared->Mapped).bytes() > A.Touched.bytes();
  std::list<DeviceCache> &Caches = IsMapped ? Shared->Caches : Own;
  for (DeviceCache &M : Caches)
    if (&M.device() == &On && M.bank() == Bank)
      return M;
  return Caches.emplace_back(On, Bank);
}

Error Coherence::gather(DeviceCache &Target, const Access &A) {
  assert(Target.hasReserved(A.Hull) && "reserve comes before gather");
  RangeSet Missing = Target.missing(A);
  // Bytes that belong to a mapping, or to another device cache, must not stray
  // here.
  if (!Missing.empty() && !Shared && !Target.device().info().InPlace) {
    RangeSet Ahead = Target.rowsAhead(Missing.hull());
    forEachCache([&](DeviceCache &M) { Ahead.remove(M.held()); });
    Missing.add(Ahead);
  }
  Error Failed;
  forEachCache([&](DeviceCache &Other) {
    if (&Other != &Target && !Failed)
      Failed = Other.writeBack(Missing, Log);
    if (&Other != &Target && !Failed)
      Failed = Other.writeBack(A.Written, Log);
  });
  return Failed ? Failed : Target.load(Missing, A.Readable);
}

Error Coherence::publish(DeviceCache &Target, const Access &A) {
  Error Failed;
  forEachCache([&](DeviceCache &Other) {
    // Another share of the same launch may have stored between these bytes.
    if (&Other != &Target && !Failed &&
        !(Failed = Other.writeBack(A.Written, Log)))
      Other.drop(A.Written);
  });
  RangeSet Fringe = fringeOf(Target, A);
  if (!Failed && !(Failed = Target.writeBack(Fringe, Log)))
    Target.drop(Fringe);
  return Failed;
}

RangeSet Coherence::fringeOf(const DeviceCache &M, const Access &A) const {
  if (Shared &&
      std::any_of(Shared->Caches.begin(), Shared->Caches.end(),
                  [&](const DeviceCache &Each) { return &Each == &M; }))
    return A.Touched - Shared->Mapped;
  return {};
}

uint64_t Coherence::bytesAway(const Device *On, const Access &A) {
  RangeSet Needed = On ? A.Needed : A.Touched;
  for (const StridedRange &Runs : A.NeededRuns)
    Needed.add(coverOf(Runs));
  uint64_t Down = 0;
  forEachCache([&](DeviceCache &M) {
    if (&M.device() == On)
      Needed.remove(M.held());
  });
  forEachCache([&](DeviceCache &M) { Down += (M.newer() & Needed).bytes(); });
  return Down + (On ? Needed.bytes() : 0);
}

} // namespace offload::rt
