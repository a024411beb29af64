//===- Placement.cpp - A footprint's data, put where kernels reach it -----===//

#include "launch/Placement.h"

#include "support/HostMemory.h"

namespace offload::rt {

Error Placement::open(Undo Level, bool CanRelocate) {
  Error Failed = fillSlots(Level, CanRelocate);
  if (Failed)
    abandon();
  return Failed;
}

Error Placement::fillSlots(Undo Level, bool CanRelocate) {
  bool InPlace = On.info().InPlace;
  if (InPlace && !isReadable(Data.Speculated))
    return {Reason::UnreadableMemory,
            "the loop could reach memory that is not readable"};

  // Reserving may move a block, so all of that comes first.
  View.noteKernel();
  Slots.clear();
  Slots.reserve(Data.Accesses.size());
  for (const Access &A : Data.Accesses) {
    Slot &S = Slots.emplace_back();
    S.Use = &A;
    S.Home = nullptr;
    if (InPlace &&
        (A.Written.empty() || (Level == Undo::None && !A.StraysFromSerial)))
      continue;
    if (InPlace && !CanRelocate)
      return {Reason::UnsupportedDevice,
              "this loop cannot be undone on host threads"};
    S.Home = &View.cacheFor(On, A, Banks.empty() ? 0 : Banks[Slots.size() - 1]);
    if (!S.Home->hasRoomFor(A)) {
      S.Coarser = std::make_unique<Access>(A.withoutStoredRuns());
      S.Use = S.Coarser.get();
    }
    OFFLOAD_TRY(S.Home->reserve(A.Hull, A.Owner));
  }

  for (Slot &S : Slots) {
    const Access &A = *S.Use;
    if (!S.Home) {
      View.readOnHost(A.Touched);
      View.writeOnHost(A.Written);
      Address Origin = alignDown(A.Hull.Begin, 256);
      S.Where = {Origin, Origin};
      continue;
    }
    OFFLOAD_TRY(View.gather(*S.Home, A));
    OFFLOAD_TRY(S.Home->protect(A, S.Before));
    if (Level != Undo::None)
      OFFLOAD_TRY(S.Home->save(A, Level == Undo::Cheap && !InPlace, S.Before));
    Block &B = S.Home->blockAt(A.Hull.Begin);
    B.use(A.Hull);
    S.Where = {B.Data.memory(), B.origin(), B.bytes()};
  }
  return {};
}

Binding Placement::bindingOf(size_t Array) const {
  for (const Slot &S : Slots)
    if (S.Use->Arrays >> Array & 1)
      return S.Where;
  return {};
}

void Placement::commit(const Event &Done) {
  for (Slot &S : Slots) {
    if (!S.Home)
      continue;
    S.Home->commit(*S.Use);
    S.Home->blockAt(S.Use->Hull.Begin).Data.LastUse = Done;
  }
}

Error Placement::publish() {
  for (Slot &S : Slots) {
    if (!S.Home)
      continue;
    OFFLOAD_TRY(View.publish(*S.Home, *S.Use));
    if (On.info().InPlace)
      OFFLOAD_TRY(S.Home->writeBack(S.Use->Written, View.Log));
  }
  if (On.info().InPlace)
    for (Slot &S : Slots)
      if (S.Home)
        S.Home->clear();
  return {};
}

Error Placement::rollBack() {
  for (Slot &S : Slots)
    if (S.Home && !On.info().InPlace)
      OFFLOAD_TRY(S.Home->rollBack(*S.Use, S.Before));
  return {};
}

void Placement::abandon() {
  for (Slot &S : Slots)
    if (S.Home && On.info().InPlace)
      S.Home->clear();
    else if (S.Home)
      S.Home->drop(View.fringeOf(*S.Home, *S.Use));
}

} // namespace offload::rt
