//===- Coherence.cpp - Which side has each byte ---------------------------===//

#include "core/Coherence.h"

#include "core/Devices.h"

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
  return isSharing() || std::any_of(Own.begin(), Own.end(),
                                    [](const Mirror &M) { return !M.empty(); });
}

bool Coherence::isHostCurrent() {
  bool IsCurrent = true;
  forEachMirror([&](Mirror &M) { IsCurrent &= M.newer().empty(); });
  return IsCurrent;
}

/// A copy costs as much as some 100 KB more in it would. Reaching further with
/// each access bounds what is moved in vain by about what the accesses cost,
/// and N bytes are all back after some multiple of sqrt(N) of them, in any
/// order.
Range Coherence::aroundScattered(Range R) {
  if (!noteScatteredAccess())
    return R;
  uint64_t Reach = Accesses * KiB;
  return {R.Begin - std::min(R.Begin, Reach), saturatingAdd(R.End, Reach)};
}

void Coherence::acquire(Range R, bool Write) {
  bool IsClear = true;
  forEachMirror([&](Mirror &M) {
    IsClear &= !(Write ? M.held() : M.newer()).overlaps(R);
  });
  if (IsClear)
    return;
  R = aroundScattered(R);
  Write ? writeOnHost(R) : readOnHost(R);
}

void Coherence::readOnHost(const RangeSet &Set) {
  forEachMirror([&](Mirror &M) { writeBackOrDie(M, Set, Log); });
}

void Coherence::writeOnHost(const RangeSet &Set) {
  forEachMirror([&](Mirror &M) {
    writeBackOrDie(M, Set, Log);
    M.drop(Set);
  });
}

Range Coherence::openWindow(Range R, bool Write) {
  auto Obstacles = [Write](const Mirror &M) -> const RangeSet & {
    return Write ? M.held() : M.newer();
  };
  // A loop that keeps coming back is walking through an array, so the steps
  // grow. They stay within the run of bytes that it is in.
  Range Wanted;
  forEachMirror([&](Mirror &M) {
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
  forEachMirror(
      [&](Mirror &M) { Window = Window & Obstacles(M).gapAround(R); });
  return Window;
}

void Coherence::forget(Range R) {
  forEachMirror([&](Mirror &M) {
    M.drop(R);
    M.trim(R);
  });
}

void Coherence::flush() {
  forEachMirror([&](Mirror &M) {
    writeBackOrDie(M, Range::all(), Log);
    M.clear();
  });
}

void Coherence::endRegion() {
  for (Mirror &M : Own) {
    writeBackOrDie(M, Range::all());
    M.clear();
  }
}

Mirror &Coherence::mirrorFor(Device &On, const Access &A, unsigned Bank) {
  // An array that is partly mapped goes where most of it belongs.
  bool IsMapped = Shared && !On.info().InPlace && !Bank &&
                  2 * (A.Touched & Shared->Mapped).bytes() > A.Touched.bytes();
  std::list<Mirror> &Mirrors = IsMapped ? Shared->Mirrors : Own;
  for (Mirror &M : Mirrors)
    if (&M.device() == &On && M.bank() == Bank)
      return M;
  return Mirrors.emplace_back(On, Bank);
}

Error Coherence::gather(Mirror &Target, const Access &A) {
  RangeSet Missing = Target.missing(A);
  // Bytes that belong to a mapping, or to another mirror, must not stray here.
  if (!Missing.empty() && !Shared && !Target.device().info().InPlace) {
    RangeSet Ahead = Target.rowsAhead(Missing.hull());
    forEachMirror([&](Mirror &M) { Ahead.remove(M.held()); });
    Missing.add(Ahead);
  }
  Error Failed;
  forEachMirror([&](Mirror &Other) {
    if (&Other != &Target && !Failed)
      Failed = Other.writeBack(Missing, Log);
    if (&Other != &Target && !Failed)
      Failed = Other.writeBack(A.Written, Log);
  });
  return Failed ? Failed : Target.load(Missing, A.Readable);
}

Error Coherence::publish(Mirror &Target, const Access &A) {
  Error Failed;
  forEachMirror([&](Mirror &Other) {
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

RangeSet Coherence::fringeOf(const Mirror &M, const Access &A) const {
  if (Shared && std::any_of(Shared->Mirrors.begin(), Shared->Mirrors.end(),
                            [&](const Mirror &Each) { return &Each == &M; }))
    return A.Touched - Shared->Mapped;
  return {};
}

uint64_t Coherence::bytesAway(const Device *On, const Access &A) {
  RangeSet Needed = On ? A.Needed : A.Touched;
  for (const Lattice &Runs : A.NeededRuns)
    Needed.add(coverOf(Runs));
  uint64_t Down = 0;
  forEachMirror([&](Mirror &M) {
    if (&M.device() == On)
      Needed.remove(M.held());
  });
  forEachMirror([&](Mirror &M) { Down += (M.newer() & Needed).bytes(); });
  return Down + (On ? Needed.bytes() : 0);
}

} // namespace offload::rt
