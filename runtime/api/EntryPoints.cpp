//===- EntryPoints.cpp - The functions that compiled code calls ----------===//

// These functions are the only symbols that the library exports.
#pragma GCC visibility push(default)
#include "abi/Abi.h"
#pragma GCC visibility pop

#include "api/Process.h"
#include "api/Upgrade.h"
#include "memory/HostCalls.h"
#include "memory/LibraryCalls.h"
#include "policy/Pacing.h"
#include "report/Profile.h"
#include "support/Clock.h"
#include "support/FloatMode.h"
#include "support/HostMemory.h"
#include "support/Settings.h"
#include "support/Trace.h"

#include <cassert>
#include <cerrno>
#include <cstddef>
#include <cstring>

using namespace offload::abi;
using namespace offload::rt;

namespace {

/// The runtime's view of a Frame.
struct [[gnu::may_alias]] FrameState {
  Word Resident;
  /// Nonzero if the next unit or the exit has something to count or to time.
  Word IsWatched;
  Region *Source;
  RegionRecord *Record;
  Word Units;
  double Start;
};
static_assert(offsetof(FrameState, IsWatched) == offsetof(Frame, Private));
static_assert(sizeof(FrameState) <= offsetof(Frame, Driver));

FrameState &stateOf(Frame *F) { return *reinterpret_cast<FrameState *>(F); }

/// The program may look at errno and at its floating-point flags after a region
/// as if no runtime were there.
class KeepThreadState {
public:
  KeepThreadState() = default;
  KeepThreadState(const KeepThreadState &) = delete;
  KeepThreadState &operator=(const KeepThreadState &) = delete;
  ~KeepThreadState() { errno = Saved; }

private:
  int Saved = errno;
  RuntimeFloatScope Floats;
};

/// Surrounds an entry point that may move data.
class EntryScope {
public:
  explicit EntryScope(Frame *F) : State(stateOf(F)), Thread(threadState()) {}
  EntryScope(const EntryScope &) = delete;
  EntryScope &operator=(const EntryScope &) = delete;
  ~EntryScope() {
    State.Resident = Thread.View.isResident();
    State.IsWatched = State.Record || Thread.Stopwatch.For;
  }

private:
  KeepThreadState Kept;

public:
  FrameState &State;
  ThreadState &Thread;
};

/// Runs Body on the thread's coherence table, and charges \p Where.
template <typename Callback>
void forHost(Frame *F, Site *Where, Callback Body, bool IsFlush = false) {
  EntryScope V(F);
  Coherence::Scope Open(V.Thread.View);
  if (!V.State.Record)
    return Body(V.Thread);
  Meter Before = threadMeter();
  Body(V.Thread);
  noteHostWork(V.State.Record, placeOf(Where), threadMeter() - Before, IsFlush);
}

template <typename Callback> void forMappings(Site *Where, Callback Body) {
  KeepThreadState Kept;
  ensureStarted();
  Mappings::get().checkNotOrphaned();
  Coherence::Scope Open(threadState().View);
  Meter Before = threadMeter();
  Error Failed = Body(Mappings::get());
  updateFastPath();
  noteMappedCopies(threadMeter() - Before);
  if (Failed)
    diagnose(Failed, &placeOf(Where));
}

Range rangeOf(const void *P, Word Bytes) {
  return Range::sized(addressOf(P), Bytes);
}

[[gnu::noinline]] void enterSlowly(Frame *F) {
  KeepThreadState Kept;
  ensureStarted();
  Mappings::get().checkNotOrphaned();
  FrameState &State = stateOf(F);
  State.Resident = Coherence::isSharing();
  if (!settings().isObserved())
    return;
  State.Record = &recordOf(*State.Source);
  State.IsWatched = 1;
  State.Start = now();
  beginRegion(F, *State.Record);
  std::scoped_lock Lock(Records::get().Mutex);
  ++State.Record->Calls;
  Records::get().Latest = State.Record;
}

[[gnu::noinline]] void exitSlowly(Frame *F) {
  EntryScope V(F);
  V.Thread.stopStopwatch();
  Meter Before = threadMeter();
  V.Thread.View.endRegion();
  RegionRecord *Record = V.State.Record;
  if (!Record)
    return;
  endActivity(F);
  trace("region", Record->Function, "", V.State.Start);
  std::scoped_lock Lock(Records::get().Mutex);
  Record->Spent += threadMeter() - Before;
  Record->Seconds += now() - V.State.Start;
}

[[gnu::noinline]] Word considerSlowly(Frame *F, Unit *U, bool IsSmall) {
  EntryScope V(F);
  V.Thread.stopStopwatch();
  double Startup = threadMeter().StartupSeconds;
  U = &inCurrentLayout(*U);
  Error Why = checkUnit(*U);
  if (RegionRecord *Record = V.State.Record) {
    std::scoped_lock Lock(Records::get().Mutex);
    Record->Spent.StartupSeconds += threadMeter().StartupSeconds - Startup;
  }
  if (!Why && IsSmall && !V.State.Resident)
    Why = {Reason::FasterSerial, "too little work to repay waking a thread"};
  if (Why)
    fallBack(V.Thread, V.State.Record, *U, Why);
  return !Why;
}

/// Sets the bit, and returns whether it was set.
bool learn(Frame *F, Knowledge What) {
  return std::exchange(F->Knows, F->Knows | What) & What;
}

/// Whether a peek can read \p R. Asking the system is slow, so the answer is
/// kept until compiled code clears KnowsPages. Code of version 1 has
/// that done only while something is resident, by its calls of the runtime.
bool probe(Frame *F, Range R) {
  Address Page = alignDown(R.Begin, 4 * KiB);
  if (!Page)
    return false;
  KeepThreadState Kept;
  if (stateOf(F).Source->Version < 2 && !F->Resident) {
    F->Knows &= ~KnowsPages;
    return isLongLived(R) || isReadable(R);
  }
  if (R.End - Page > 4 * KiB)
    return isReadable(R);
  auto &Pages = threadState().ReadablePages;
  if (!learn(F, KnowsPages))
    Pages = {};
  Address &Slot = Pages[Page / (4 * KiB) % Pages.size()];
  if (Slot != Page && isReadable(R))
    Slot = Page;
  return Slot == Page;
}

} // namespace

// NOLINTBEGIN(bugprone-reserved-identifier,readability-identifier-naming)
namespace offload::abi {

void __offload_enter(Frame *F, Region *R) {
  stateOf(F) = {0, 0, R, nullptr, 0, 0};
  F->Driver = nullptr;
  F->Knows = 0;
  if (!FastPath::IsOpen.load(std::memory_order_acquire))
    enterSlowly(F);
}

void __offload_exit(Frame *F) {
  if (stateOf(F).Resident | stateOf(F).IsWatched)
    exitSlowly(F);
}

void __offload_serial_loop(Frame *F, Site *Where) {
  if (RegionRecord *Record = stateOf(F).Record) {
    KeepThreadState Kept;
    noteSerialLoop(Record, placeOf(Where), Where ? Where->Reason : nullptr);
  }
}

void __offload_begin_loop(Frame *F, const RefusedLoop *Loop) {
  KeepThreadState Kept;
  if (LoopTally *Tally = noteRefusedLoop(stateOf(F).Record, *Loop))
    (Loop->Kind == RefusedLoop::IsSerial ? beginSerialLoop : beginHostLoop)(
        Loop, placeOf(Loop->Where), *Tally);
}

void __offload_end_loop(Frame *, const RefusedLoop *Loop) {
  KeepThreadState Kept;
  endActivity(Loop);
}

void __offload_end_unit(Frame *F, Unit *U) {
  KeepThreadState Kept;
  if (stateOf(F).Record)
    endActivity(&recordOf(inCurrentLayout(*U)));
}

static uint64_t residentBytes(const Frame &F) {
  if (!F.Resident)
    return 0;
  Coherence &View = threadState().View;
  Coherence::Scope Open(View);
  uint64_t Bytes = 0;
  View.forEachCache([&](DeviceCache &M) { Bytes += M.held().bytes(); });
  return Bytes;
}

Word __offload_pace(Frame *F, Pace *Loop) {
  KeepThreadState Kept;
  Stretch Next = nextStretch(*Loop, residentBytes(*F));
  if (Next.Iterations && stateOf(F).IsWatched) {
    threadState().stopStopwatch();
    if (Next.IsFirst)
      recordQuietLoop(stateOf(F).Record, *Loop->Loop->Where);
  }
  return Next.Iterations;
}

void __offload_flush(Frame *F, Site *Where) {
  F->Knows &= ~KnowsPages;
  forHost(F, Where, [](ThreadState &T) { T.View.flush(); }, /*IsFlush=*/true);
}

Word __offload_has_mapped = 0;

void __offload_resume(Frame *F, Word Flush, Site *Where) {
  if (!Coherence::isSharing())
    return;
  F->Resident = 1;
  if (Flush)
    __offload_flush(F, Where);
}

Word __offload_is_replaced(const void *Function) {
  KeepThreadState Kept;
  return isReplacedMath(Function);
}

Word __offload_replaces_team() {
  KeepThreadState Kept;
  return prefersUnitsToOpenMp();
}

Word __offload_replaces_sort() {
  KeepThreadState Kept;
  return prefersMergeSort();
}

void __offload_before_message(Frame *F, Message *Call, Site *Where) {
  forHost(F, Where, [&](ThreadState &T) {
    T.stopStopwatch();
    if (!learn(F, KnowsRequests))
      T.Mpi.forgetRequests();
    if (T.Mpi.before(T.View, *Call))
      return;
    T.View.flush();
    F->Knows = 0;
  });
}

void __offload_after_message(Frame *, const Message *Call) {
  KeepThreadState Kept;
  threadState().Mpi.after(*Call);
}

void __offload_library_call(Frame *F, const void *Function, Word Use,
                            void *Stream, Site *Where) {
  if (KeepThreadState Kept; Use == UsesNothing && isInSystemLibrary(Function))
    return;
  forHost(F, Where, [&](ThreadState &T) {
    if (prepareLibraryCall(T.View, Function, Use, Stream))
      return;
    T.View.flush();
    F->Knows = 0;
  });
}

void __offload_acquire(Frame *F, const void *P, Word Bytes, Word Mode,
                       Site *Where) {
  forHost(F, Where, [&](ThreadState &T) {
    T.View.acquire(rangeOf(P, Bytes), Mode & ModeWrite);
  });
}

Window __offload_acquire_window(Frame *F, const void *P, Word Bytes, Word Mode,
                                Site *Where) {
  Range Open;
  forHost(F, Where, [&](ThreadState &T) {
    Open = T.View.openWindow(rangeOf(P, Bytes), Mode & ModeWrite);
  });
  return {Open.Begin, Open.size()};
}

void __offload_acquire_string(Frame *F, const char *P, Site *Where) {
  forHost(F, Where, [&](ThreadState &T) { readString(T.View, addressOf(P)); });
}

void __offload_acquire_string_object(Frame *F, const void *P, Site *Where) {
  F->Knows &= ~KnowsPages;
  forHost(F, Where,
          [&](ThreadState &T) { writeStringObject(T.View, addressOf(P)); });
}

void __offload_forget(Frame *F, const void *P, Word Bytes) {
  F->Knows &= ~KnowsPages;
  forHost(F, nullptr,
          [&](ThreadState &T) { T.View.forget(rangeOf(P, Bytes)); });
}

void __offload_release(Frame *F, void *P, const void *Deallocator, Word Keep,
                       Site *Where) {
  F->Knows &= ~KnowsPages;
  forHost(F, Where,
          [&](ThreadState &T) { releaseBlock(T.View, P, Deallocator, Keep); });
}

void __offload_copy(Frame *F, void *To, const void *From, Word Bytes,
                    Site *Where) {
  forHost(F, Where, [&](ThreadState &T) {
    copyMemory(T.View, addressOf(To), rangeOf(From, Bytes));
  });
}

void __offload_fill(Frame *F, void *To, Word Byte, Word Bytes, Site *Where) {
  forHost(F, Where, [&](ThreadState &T) {
    fillMemory(T.View, rangeOf(To, Bytes), Byte);
  });
}

Word __offload_peek(Frame *F, void *To, const void *From, Word Bytes,
                    Site *Where) {
  Range R = rangeOf(From, Bytes);
  if (R.size() != Bytes || !probe(F, R))
    return 0;
  if (F->Resident)
    __offload_acquire(F, From, Bytes, ModeRead, Where);
  readUnchecked(To, R);
  return 1;
}

void *__offload_open_buffer(Frame *F, Word Bytes) {
  void *Start = nullptr;
  forHost(F, nullptr,
          [&](ThreadState &T) { Start = T.View.Passed.open(T.View, Bytes); });
  return Start;
}

Word __offload_read_buffer(Frame *F, Site *Where) {
  if (settings().Verify)
    return 0;
  forHost(F, Where,
          [](ThreadState &T) { T.View.readOnHost(T.View.Passed.range()); });
  return 1;
}

void __offload_close_buffer(Frame *F) {
  F->Knows &= ~KnowsPages;
  forHost(F, nullptr, [](ThreadState &T) { T.View.Passed.close(T.View); });
}

Word __offload_can_defer(Frame *F, const void *Function, Word Use,
                         void *Stream) {
  bool IsPlain = false;
  forHost(F, nullptr, [&](ThreadState &T) {
    IsPlain = prepareLibraryCall(T.View, Function, Use, Stream) &&
              !mayThrowOnOutput(Use, Stream);
  });
  return IsPlain;
}

Word __offload_consider(Frame *F, Unit *U, Word Work) {
  bool IsSmall = Work < FastPath::SerialBelow.load(std::memory_order_relaxed);
  bool GoesOn = stateOf(F).IsWatched ? considerSlowly(F, U, IsSmall)
                                     : !IsSmall || F->Resident;
  if (!GoesOn && F->Driver)
    noteSkippedUnit(*F->Driver);
  return GoesOn;
}

void __offload_decline(Frame *F, Unit *U, const char *Tag) {
  EntryScope V(F);
  fallBack(V.Thread, V.State.Record, inCurrentLayout(*U),
           {Reason::GuardFailed, ""}, Tag);
}

void __offload_decline_outer(Frame *F, Unit *U, const char *Tag) {
  EntryScope V(F);
  fallInward(V.State.Record, inCurrentLayout(*U), Tag);
}

Word __offload_has_gpu() { return hasGpu(); }

Word __offload_tiles_time(Word Work, Word Steps, Word Tiles) {
  return prefersTimeTiles(Work, Steps, Tiles);
}

Word __offload_traps() { return FloatMode::current().traps(); }

Outcome __offload_run(Frame *F, Unit *Compiled, const Call *Given) {
  EntryScope V(F);
  Unit &U = inCurrentLayout(*Compiled);
  Call C = inCurrentLayout(*Given, U);
  if (V.State.IsWatched)
    V.Thread.stopStopwatch();
  V.Thread.Stopwatch.For = nullptr; // Drops another frame's timing.
  bool IsHeldBack = F->Driver && isHeldBack(*F->Driver, U, C,
                                            [&] { return residentBytes(*F); });
  Outcome Result = runUnit(
      V.Thread, {*V.State.Source, V.State.Record, !V.State.Units++, IsHeldBack},
      U, C);
  if (F->Driver)
    noteTriedUnit(*F->Driver, U, C, Result);
  return Result;
}

Word __offload_launch(Attempt *A, Word Kernel, const int64_t Extents[3],
                      const Word *Words) {
  assert(Kernel < A->Of->NumKernels && "the unit has no such kernel");
  if (!A->Failed && Extents[0] > 0 && Extents[1] > 0 && Extents[2] > 0)
    if (Error Failed = A->launch(A->Of->Kernels[Kernel], Extents, Words))
      A->Failed = std::move(Failed);
  return !A->Failed;
}

void __offload_serial_launch(Attempt *A, Site *Where) {
  ++A->SerialLaunches[Where];
}

void __offload_expect(Frame *F, const char *Name, const void *P, Word Value,
                      Word Element, Word Terms) {
  EntryScope V(F);
  if (V.Thread.Unverified)
    V.Thread.Unverified->expect(Name, addressOf(P), Value, Element, Terms);
}

void __offload_sample(Frame *) {
  KeepThreadState Kept;
  if (auto &Pending = threadState().Unverified)
    Pending->sample();
}

void __offload_verify(Frame *F) {
  EntryScope V(F);
  finishVerification(V.Thread, V.State.Record);
}

void __offload_map(const void *P, Word Bytes, int Kind, Site *Where) {
  __atomic_store_n(&__offload_has_mapped, 1, __ATOMIC_RELAXED);
  forMappings(Where,
              [&](Mappings &M) { return M.map(addressOf(P), Bytes, Kind); });
}

void __offload_unmap(const void *P, Site *Where) {
  forMappings(Where, [&](Mappings &M) { return M.unmap(addressOf(P)); });
}

void __offload_update_host(const void *P, Word Bytes, Site *Where) {
  forMappings(Where,
              [&](Mappings &M) { return M.updateHost(rangeOf(P, Bytes)); });
}

void __offload_update_device(const void *P, Word Bytes, Site *Where) {
  forMappings(Where,
              [&](Mappings &M) { return M.updateDevice(rangeOf(P, Bytes)); });
}

void __offload_set_error_handler(void *Handler, void *User, Site *) {
  setErrorHandler(reinterpret_cast<ErrorHandler>(Handler), User);
}

} // namespace offload::abi
// NOLINTEND(bugprone-reserved-identifier,readability-identifier-naming)
