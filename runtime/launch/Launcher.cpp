//===- Launcher.cpp - Running a unit's kernels on one device --------------===//
//
// The work buffer holds, in order: the Status and the Misses of a fallible
// unit, the result, the results of two cuts of a launch, and the states of a
// fold, one level after another.
//
//===----------------------------------------------------------------------===//

#include "launch/Launcher.h"

#include "device/Devices.h"
#include "launch/Watchdog.h"
#include "support/Clock.h"
#include "support/Trace.h"

#include <cassert>
#include <cstring>

namespace offload::rt {

using namespace abi;

static_assert(MostBusyThreads == Fanout * Fanout * Fanout,
              "three levels of EntryCombine must fold the states of a launch");

/// Parts for each host thread when iterations differ in cost.
constexpr Word UnevenParts = 16;
/// The instructions that repay handing work to another host thread.
constexpr Word WorkPerThread = 4000;
/// For one host thread's packed panels.
constexpr Word MostScratch = 64 * MiB;
/// In a launch of more instructions, the cost of queuing it hardly shows.
constexpr Word ShortLaunchWork = 200000000;

static bool hasEntry(const Kernel &K, Entry Which) {
  return K.Names[Which] || K.Host[Which];
}

/// A CPU driver compiles the kernel again for each size that is tried.
static bool isTuned(const DeviceInfo &Info) {
  return !settings().GroupSize &&
         settings().Tune.value_or(Info.IsGpu && !Info.IsRemote);
}

static Word mostThreads(const DeviceInfo &Info) {
  return Info.isHost() ? Info.Threads * UnevenParts : Info.Threads;
}

static Word statusBytes(const Unit &U) {
  return sizeof(Status) + U.NumArrays * sizeof(Miss);
}

static Word largestState(const Unit &U) {
  Word Bytes = 0;
  for (Word K = 0; K < U.NumKernels; ++K)
    Bytes = std::max(Bytes, U.Kernels[K].StateBytes);
  return Bytes;
}

/// Large states, or little memory, make for fewer threads.
static Word foldThreads(const Unit &U, const DeviceInfo &Info) {
  Word Budget = std::min(settings().MemoryLimit / 16, 64 * MiB);
  return std::clamp<Word>(Budget / std::max<Word>(largestState(U), 1), 1,
                          mostThreads(Info));
}

uint64_t Launcher::workBytes(const Unit &U, const DeviceInfo &Info) {
  Word Threads = foldThreads(U, Info);
  return statusBytes(U) + largestState(U) * (Threads + Threads / 32 + 18);
}

Error Launcher::prepare(const Footprint &Memory) {
  const Unit &U = Run.Unit;
  if (!On.info().InPlace)
    OFFLOAD_TRY(Memory.Misaligned);
  OFFLOAD_TRY(checkWatchdog(Run, On.info()));
  Code = &Run.Memo.program(On, U, Run.Record.Identity);
  OFFLOAD_TRY(Code->Status);
  Data = &Memory;
  Values.reserve(64);
  ResultAt = statusBytes(U);
  CutsAt = ResultAt + largestState(U);
  StatesAt = CutsAt + 2 * largestState(U);
  OFFLOAD_TRY(On.allocate(workBytes(U, On.info()), Work));
  if (U.Flags & UnitFallible)
    OFFLOAD_TRY(withRetry(On, [&] { return On.fill(Work.at(), ResultAt, 0); }));
  IsSparse = updatesSparsely();
  return IsSparse ? Aux.allocateScratch(Memory)
                  : Aux.allocate(Memory, foldThreads(U, On.info()));
}

static bool hasArray(const Unit &U, Word Flags) {
  return std::any_of(U.Arrays, U.Arrays + U.NumArrays,
                     [&](const Array &A) { return A.Flags & Flags; });
}

/// Whether the unit only makes a few updates to many bins:
///
///   for (i = 0; i < 8; ++i) bins[at[i]] += w;
///
/// Saving, clearing and merging the bins would then be nearly all of the work.
bool Launcher::updatesSparsely() const {
  const Unit &U = Run.Unit;
  uint64_t Bytes = 0, Bins = 0;
  for (Word I = 0; I < U.NumArrays; ++I) {
    const Array &A = U.Arrays[I];
    if (A.Flags & ArrayAccumulated) {
      Bytes += Data->Windows[I].size();
      Bins += Data->Windows[I].size() / std::max<Word>(A.Granule, 1);
    } else if (A.Flags & (ArrayWritten | AuxFlags) && !(A.Flags & ArrayCell)) {
      return false;
    }
  }
  if (On.info().InPlace || !Bins || hasArray(U, ArrayStamped) ||
      hasEntry(U.Kernels[0], EntryCount) ||
      U.Kernels[0].Flags & KernelResumes || !Run.onlyLaunch())
    return false;
  if (!hasArray(U, ArrayOrdered))
    return Bytes / 16 > Run.Call.Work;
  // Updates in order take one thread, or else a replica for each. The device
  // clears and merges some 2,048 bins while one thread runs an instruction.
  Word Replicas = std::min<Word>(Run.Call.Items, GiB / Bytes + 1);
  return On.info().HasAddresses && Bytes > Run.Call.Work &&
         Run.Call.Work <= 1024 + saturatingMultiply(Bins / 2048, Replicas);
}

Word Launcher::tripsOf(const Kernel &K, const Word *Words) const {
  Word Trips = hasTrips(K) ? Words[K.NumWords - 1] : 1;
  if (!K.TripBytes)
    return Trips;
  return std::max(Trips, Data->Windows[K.TripArray].size() / K.TripBytes /
                             std::max<Word>(Run.Call.Items, 1));
}

Word Launcher::binBytes(const Kernel &K) const {
  Word Largest = 0;
  for (Word I = 0; K.Flags & KernelFolds && I < Run.Unit.NumArrays; ++I)
    if (Run.Unit.Arrays[I].Flags & ArrayAccumulated)
      Largest = std::max(Largest, Data->Windows[I].size());
  return Largest;
}

void Launcher::choose(const Kernel &K, Extents Sizes, const Word *Words) {
  const DeviceInfo &Info = On.info();
  if (K.Flags & KernelFolds)
    Sizes = {itemsOf(Sizes), 1, 1};
  // A sparse update relies on what it tells the kernel about replicas.
  LaunchSize Launch = {
      Sizes, tripsOf(K, Words), IsSparse ? UINT64_MAX : binBytes(K),
      MostScratch, hasEntry(K, EntryCount) ? Aux.mostThreads(K) : UINT64_MAX};
  const Function *Entries =
      Info.isHost() ? nullptr
                    : &Code->Kernels[&K - Run.Unit.Kernels][NumEntries];
  Chosen = chooseVariant(K, Entries, Info, Launch);
  if (Word Needed = scratchOf(Chosen.Of, Launch.Trips); Needed > ScratchBytes) {
    ScratchBytes = On.allocate(Needed * Info.Threads, Scratch) ? 0 : Needed;
    Launch.MostScratch = ScratchBytes;
    Chosen = chooseVariant(K, Entries, Info, Launch);
  }
}

/// Depends on nothing that is measured, so sums round the same way each time.
Word Launcher::threadsFor(const Kernel &K, uint64_t Items) const {
  const DeviceInfo &Info = On.info();
  Word Threads = std::min(Items, foldThreads(Run.Unit, Info));
  if (!(K.Flags & KernelUneven))
    Threads = std::min(Threads, Info.Threads);
  Threads = std::min(Threads, Aux.mostThreads(K));
  if (Chosen.Of.Form.Group[0]) {
    // Each group has a state to combine, and bins to clear and to add.
    constexpr Word LeastWork = 64;
    Word Groups =
        std::min(Run.workPerLaunch() / (FoldGroup * LeastWork),
                 Chosen.Of.BinBytes ? Items / (binBytes(K) + 1) : Items);
    bool IsScan = hasEntry(K, EntryCount);
    if (!(K.Flags & KernelUneven))
      Threads = std::min(Threads, std::max<Word>(Groups, 1) * FoldGroup);
    if (IsScan)
      Threads =
          std::max(alignDown(std::min(Threads, alignUp(divideUp(Items, ScanRun),
                                                       FoldGroup)),
                             FoldGroup),
                   FoldGroup);
    return Threads;
  }
  // A level of Combine is a launch, which costs more than giving each of fewer
  // threads a few iterations.
  constexpr Word SpareWork = 512;
  if (Info.IsGpu && K.StateBytes && !(K.Flags & (KernelUneven | KernelResumes)))
    for (Word Fewer : {Fanout * Fanout, Fanout})
      if (Run.workPerLaunch() <= Fewer * SpareWork)
        Threads = std::min(Threads, Fewer);
  return Threads;
}

void Launcher::bind(const Placement *Place, const Kernel &K, const Word *Words,
                    SliceSource SlicesOf) {
  auto AddBuffer = [&](Word Memory) {
    Values.push_back(Memory ? Memory : Work.memory());
  };
  Values.clear();
  for (Word Rest = K.Arrays; Rest; Rest &= Rest - 1) {
    size_t I = __builtin_ctzll(Rest);
    Word Flags = Run.Unit.Arrays[I].Flags;
    Binding Where = Place ? Place->bindingOf(I) : Binding();
    Range Window = Flags & WindowFlags ? Data->Windows[I] : Range();
    AuxBuffers::Slices Slices =
        Flags & AuxFlags ? SlicesOf(I) : AuxBuffers::Slices();
    const Word ByKind[NumArguments] = {
        Where.Memory,  Where.Origin,  Where.Bytes,     Window.Begin,
        Window.size(), Slices.Memory, Slices.Replicas, Slices.Stride};
    forEachArgument(Flags, takesSizes(K), [&](Argument Kind) {
      Word Value = ByKind[size_t(Kind)];
      isBuffer(Kind) ? AddBuffer(Value) : Values.push_back(Value);
    });
  }
  AddBuffer(Work.memory());
  ControlAt = Values.size();
  Values.resize(ControlAt + ControlWords);
  Values.insert(Values.end(), Words, Words + K.NumWords);
}

Function Launcher::entry(const Kernel &K, Entry Which) const {
  if (On.info().isHost())
    return {nullptr, K.Host[Which]};
  return Code->Kernels[&K - Run.Unit.Kernels][Which];
}

Error Launcher::issue(const Kernel &K, const Function &Target, Grid Shape) {
  // A watchdog may time a whole batch, and uneven loops can be long.
  Shape.CanBatch = Run.workPerLaunch() <= ShortLaunchWork &&
                   !(K.Flags & KernelUneven && On.info().WatchdogSeconds > 0);
  std::memcpy(&Values[ControlAt], &Control, sizeof Control);
  assert((Target.Handle || Target.Host) && "the kernel lacks this entry");
  OFFLOAD_TRY(withRetry(On, [&] { return On.launch(Target, Shape, Values); }));
  Launched = true;
  return {};
}

unsigned Launcher::workersFor(const Kernel &K, uint64_t Items) const {
  if (K.Flags & KernelUneven)
    return UINT32_MAX;
  return std::clamp<Word>(std::max(Run.workPerLaunch(), Items) / WorkPerThread,
                          1, UINT32_MAX);
}

/// For the entries beside Main that have one thread for each of something.
Error Launcher::runFlat(const Kernel &K, Entry Which, uint64_t Threads) {
  if (!On.info().isHost())
    return issue(K, entry(K, Which),
                 gridOver(On.info(), entry(K, Which), {Threads, 1, 1}));
  Grid Shape;
  Shape.Groups[0] = Threads;
  Shape.Workers = Which == EntryCount ? workersFor(K, Threads) : 1;
  if (Which == EntryMerge)
    Shape.Groups[0] = Shape.Workers =
        std::min(divideUp(Threads, WorkPerThread), On.info().Threads);
  return issue(K, entry(K, Which), Shape);
}

Error Launcher::runMain(const Kernel &K, Extents Sizes, uint64_t Items) {
  const DeviceInfo &Info = On.info();
  const Function &Main = Chosen.Entry;
  if (Info.isHost()) {
    Grid Shape;
    Shape.Workers = std::min<Word>(workersFor(K, Items), Info.Threads);
    Word Parts = K.Flags & KernelUneven ? mostThreads(Info) : Shape.Workers;
    if (Chosen.Of.ScratchPerTrip) {
      Parts = Shape.Workers;
      Control.In = Scratch.memory();
      Control.Out = ScratchBytes;
    }
    Shape.Groups[0] = K.Flags & KernelFolds ? Sizes[0] : std::min(Parts, Items);
    return issue(K, Main, Shape);
  }
  Sizes = tilesOf(Chosen.Of.Form, Sizes);
  if (Chosen.Of.Form.Group[0])
    return issue(K, Main, gridOfTiles(Info, Sizes, Chosen.Group));

  // A launch that cannot fill the device has nothing to tune.
  if (!isTuned(Info) || itemsOf(Sizes) < Info.Threads / 4)
    return issue(K, Main, gridOver(Info, Main, Sizes));
  size_t Index = &K - Run.Unit.Kernels;
  unsigned SizeClass = floorLog2(Items);
  auto It = Run.Memo.Tuners.find({&On, Index, SizeClass});
  if (It == Run.Memo.Tuners.end())
    It = Run.Memo.Tuners
             .try_emplace({&On, Index, SizeClass}, Run.Record.Identity,
                          Info.Model, SizeClass, groupSizes(Info, Main), Index)
             .first;
  return It->second.launch(On, Items, [&](unsigned GroupSize) {
    return issue(K, Main, gridOver(Info, Main, Sizes, GroupSize));
  });
}

/// The first half of a scan: leaves at \p States the exclusive prefix of each
/// thread.
Error Launcher::scanCounts(const Kernel &K, Word Threads, Word States) {
  OFFLOAD_TRY(runFlat(K, EntryCount, Threads));
  std::vector<abi::Control> Levels;
  Control.Count = Threads;
  for (Control.In = States;;) {
    Control.Out = std::max(Control.In + Control.Count * K.StateBytes, StatesAt);
    Control.Threads = divideUp(Control.Count, Fanout);
    OFFLOAD_TRY(runFlat(K, EntrySum, Control.Threads));
    Levels.push_back(Control);
    if (Control.Count <= Fanout)
      break;
    Control.In = Control.Out;
    Control.Count = Control.Threads;
  }
  for (auto Level = Levels.rbegin(); Level != Levels.rend(); ++Level) {
    Control = *Level;
    OFFLOAD_TRY(runFlat(K, EntrySpread, Control.Threads));
  }
  return {};
}

Error Launcher::combineStates(const Kernel &K, Word Count, Word States) {
  for (Control.In = States; Control.In != ResultAt; Control.In = Control.Out) {
    Control.Count = Count;
    Control.Threads = Count = divideUp(Count, Fanout);
    Control.Out =
        Count == 1 ? ResultAt : Control.In + Control.Count * K.StateBytes;
    OFFLOAD_TRY(runFlat(K, EntryCombine, Count));
  }
  ResultBytes = K.StateBytes;
  return {};
}

/// See abi::FoldPhase.
Error Launcher::foldInGroups(const Kernel &K) {
  Control.In = ResultAt;
  Control.Out = StatesAt;
  Word Groups = divideUp(Control.Threads, FoldGroup);
  auto RunPhase = [&](FoldPhase Phase, Word Count) {
    Control.Count = Phase;
    return issue(K, Chosen.Entry,
                 gridOfTiles(On.info(), {Count, 1, 1}, Chosen.Group));
  };
  if (Groups > 1 && hasEntry(K, EntryCount))
    OFFLOAD_TRY(RunPhase(FoldCount, Groups));
  OFFLOAD_TRY(RunPhase(FoldRun, Groups));
  if (Groups > 1 && K.StateBytes && On.info().Target != "ptx")
    OFFLOAD_TRY(RunPhase(FoldFinish, 1));
  ResultBytes = K.StateBytes;
  return merge(K, /*Scanned=*/false);
}

Error Launcher::merge(const Kernel &K, bool Scanned) {
  uint64_t Granules = 0;
  for (size_t I = 0; I < Run.Unit.NumArrays; ++I) {
    const Array &Kind = Run.Unit.Arrays[I];
    if (K.Arrays >> I & 1 && Aux.slicesOf(I).Replicas &&
        bool(Kind.Flags & ArrayScanned) == Scanned)
      Granules = std::max(Granules, Data->Windows[I].size() /
                                        std::max<Word>(Kind.Granule, 1));
  }
  Control.Count = Scanned;
  return Granules && hasEntry(K, EntryMerge) ? runFlat(K, EntryMerge, Granules)
                                             : Error();
}

Error Launcher::fold(const Kernel &K, uint64_t Items) {
  if (Chosen.Of.Form.Group[0])
    return foldInGroups(K);
  Word Threads = Control.Threads;
  if (K.Flags & KernelResumes) {
    Control.Out = StatesAt;
    Control.Count = std::exchange(OpenStates, std::max(OpenStates, Threads));
    return runMain(K, {Threads, 1, 1}, Items);
  }
  Word States = Control.Out = Threads == 1 ? ResultAt : StatesAt;
  abi::Control ForMain = Control;
  if (hasEntry(K, EntryCount))
    OFFLOAD_TRY(scanCounts(K, Threads, States));
  OFFLOAD_TRY(merge(K, /*Scanned=*/true));
  Control = ForMain;
  OFFLOAD_TRY(runMain(K, {Threads, 1, 1}, Items));
  OFFLOAD_TRY(merge(K, /*Scanned=*/false));
  return K.StateBytes ? combineStates(K, Threads, States) : Error();
}

/// Updates the bins directly, which cannot be undone. So a unit that can fail
/// first runs with every thread's replica in one scratch buffer, only to learn
/// whether it fails.
Error Launcher::runSparse(const Placement &Place, const Kernel &K,
                          uint64_t Items, const Word *Words) {
  const Unit &U = Run.Unit;
  Word Threads = Control.Threads = threadsFor(K, Items);
  if (U.Flags & UnitFallible) {
    bind(&Place, K, Words, [&](size_t I) {
      return AuxBuffers::Slices{Aux.slicesOf(I).Memory, Threads, 0};
    });
    Control.In = ResultAt;
    Control.Out = StatesAt;
    OFFLOAD_TRY(runMain(K, {Threads, 1, 1}, Items));
    ++Control.Launch; // So the next returns at once if that failed.
  }
  if (hasArray(U, ArrayOrdered))
    Control.Threads = 1;
  bind(&Place, K, Words, [&](size_t I) -> AuxBuffers::Slices {
    if (!(U.Arrays[I].Flags & ArrayOrdered))
      return {};
    // The one thread's replica is the array itself.
    Binding Where = Place.bindingOf(I);
    return {Where.Memory + (Data->Windows[I].Begin - Where.Origin), 1, 0};
  });
  return fold(K, Items);
}

/// Runs [Control.First, Control.Last) of the outermost extent.
Error Launcher::runRange(const Placement &Place, const Kernel &K, Extents Sizes,
                         const Word *Words) {
  Sizes[K.Rank ? K.Rank - 1 : 0] = Control.Last - Control.First;
  uint64_t Items = itemsOf(Sizes);
  choose(K, Sizes, Words);
  if (IsSparse)
    return runSparse(Place, K, Items, Words);
  if (K.Flags & KernelFolds) {
    Control.Threads = threadsFor(K, Items);
    OFFLOAD_TRY(Aux.reset(K, Chosen.Of.BinBytes ? 0 : Control.Threads));
    OFFLOAD_TRY(Aux.takeSnapshots(K, Place, *Data));
  }
  bind(&Place, K, Words, [this](size_t I) { return Aux.slicesOf(I); });
  return K.Flags & KernelFolds ? fold(K, Items) : runMain(K, Sizes, Items);
}

/// Combines the result of the cut that has just run with those of the launch's
/// earlier cuts; see Watchdog.h.
Error Launcher::addToEarlierCuts(const Kernel &K, bool IsFirst) {
  auto KeepResult = [&](Word At) {
    return copyOnDevice(On, Work.at(At), Work.at(ResultAt), K.StateBytes);
  };
  if (!IsFirst) {
    OFFLOAD_TRY(KeepResult(CutsAt + K.StateBytes));
    OFFLOAD_TRY(combineStates(K, 2, CutsAt));
  }
  return KeepResult(CutsAt);
}

void Launcher::countLaunch() {
  ++threadMeter().Launches;
  On.Launches.fetch_add(1, std::memory_order_relaxed);
}

Error Launcher::launch(const Placement &Place, const Kernel &K, Extents Sizes,
                       const Word *Words, Word Count, Word First, Word Last) {
  Sizes[K.Rank ? K.Rank - 1 : 0] = 1;
  uint64_t Items = saturatingMultiply(itemsOf(Sizes), Last - First);
  Word Cut =
      IsSparse ? UINT64_MAX : longestCut(Run, On.info(), K, itemsOf(Sizes));
  double Start = isTracing() ? now() : 0;
  for (Word At = First, End; At < Last; At = End) {
    End = At + std::min(Cut, Last - At);
    // Launches that are all alike need no table of arguments in a graph.
    Control = {Run.Unit.Flags & UnitFallible ? Count : 1, At, End, 0, 0, 0, 0};
    OFFLOAD_TRY(runRange(Place, K, Sizes, Words));
    if (Cut < Last - First && K.StateBytes && !(K.Flags & KernelResumes))
      OFFLOAD_TRY(addToEarlierCuts(K, At == First));
  }
  if (!isTracing())
    return {};
  OFFLOAD_TRY(waitFor(On));
  bool IsPlain = !Chosen.Of.Label || !std::strcmp(Chosen.Of.Label, "plain");
  trace("kernel",
        Run.Record.Where->File + ":" + std::to_string(K.Line) +
            (IsPlain ? "" : " (" + std::string(Chosen.Of.Label) + ")"),
        On.info().Name, Start, Items);
  return {};
}

Error Launcher::combine(const Kernel &K, const Word *Words,
                        const std::vector<Word> &States) {
  OFFLOAD_TRY(upload(On, Work.at(StatesAt), States.data(), 2 * K.StateBytes));
  bind(nullptr, K, Words, [this](size_t I) { return Aux.slicesOf(I); });
  return combineStates(K, 2, StatesAt);
}

Error Launcher::collect(Findings &Found, bool WantResult) {
  if (OpenStates && WantResult)
    OFFLOAD_TRY(combineStates(Run.Unit.Kernels[0], OpenStates, StatesAt));
  bool IsFallible = Run.Unit.Flags & UnitFallible;
  Word Begin = IsFallible ? 0 : ResultAt;
  Word End = ResultAt + (WantResult ? ResultBytes : 0);
  Found.Result.clear();
  if (Begin == End)
    return {};
  std::vector<Word> Head(End / sizeof(Word));
  OFFLOAD_TRY(
      download(On, &Head[Begin / sizeof(Word)], Work.at(Begin), End - Begin));
  std::memcpy(&Found.Status, Head.data(), sizeof(Status));
  if (Found.Status.Failures & FailMiss) {
    Found.Misses.resize(Run.Unit.NumArrays);
    std::memcpy(Found.Misses.data(), &Head[sizeof(Status) / sizeof(Word)],
                ResultAt - sizeof(Status));
  }
  Found.Result.assign(Head.begin() + ResultAt / sizeof(Word), Head.end());
  return {};
}

bool Launcher::hasFailed() const {
  return On.info().InPlace && Run.Unit.Flags & UnitFallible &&
         reinterpret_cast<const Status *>(pointerTo(Work.memory()))->Failures;
}

} // namespace offload::rt
