//===- Launcher.cpp - Running a unit's kernels on one device --------------===//
//
// The work buffer holds, in order: the Status and the Misses of a fallible
// unit, the result, and the states of a fold, one level after another.
//
//===----------------------------------------------------------------------===//

#include "core/Launcher.h"

#include "core/Devices.h"
#include "core/Trace.h"
#include "support/Clock.h"

#include <cstring>

namespace offload::rt {

using namespace abi;

/// Parts for each host thread when iterations differ in cost.
constexpr Word UnevenParts = 16;
/// The instructions that repay handing work to another host thread.
constexpr Word WorkPerThread = 4000;

static bool hasEntry(const Kernel &K, Entry Which) {
  return K.Names[Which] || K.Host[Which];
}

/// A CPU driver compiles the kernel again for each size that is tried.
static bool isTuned(const DeviceInfo &Info) {
  return !settings().GroupSize &&
         settings().Tune.value_or(Info.IsGpu && !Info.IsRemote);
}

static Word mostThreads(const DeviceInfo &Info) {
  return Info.Image == ImageKind::Host ? Info.Threads * UnevenParts
                                       : Info.Threads;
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
  return statusBytes(U) + largestState(U) * (Threads + Threads / 32 + 16);
}

Error Launcher::prepare(const Footprint &Memory) {
  const Unit &U = Run.Unit;
  if (!On.info().InPlace)
    OFFLOAD_TRY(Memory.Misaligned);
  Code = &Run.Memo.program(On, U, Run.Record.Identity);
  OFFLOAD_TRY(Code->Status);
  Data = &Memory;
  Values.reserve(64);
  ResultAt = statusBytes(U);
  StatesAt = ResultAt + largestState(U);
  OFFLOAD_TRY(On.allocate(workBytes(U, On.info()), Work));
  if (U.Flags & UnitFallible)
    OFFLOAD_TRY(
        persistently(On, [&] { return On.fill(Work.at(), ResultAt, 0); }));
  return allocateAux(Memory);
}

Error Launcher::allocateAux(const Footprint &Memory) {
  const Unit &U = Run.Unit;
  const DeviceInfo &Info = On.info();
  if (std::none_of(U.Arrays, U.Arrays + U.NumArrays,
                   [](const Array &A) { return A.Flags & AuxFlags; }))
    return {};
  bool OnHost = Info.Image == ImageKind::Host;
  uint64_t Budget = std::min(On.capacity() / 8, Info.IsGpu ? GiB : 64 * MiB);
  Budget = std::min(Budget, Info.LargestBuffer);
  Word WorkPerLaunch = Run.Call.Work / std::max<Word>(Run.Call.Launches, 1);

  Auxes.resize(U.NumArrays);
  uint64_t BytesPerThread = 0;
  for (Word I = 0; I < U.NumArrays; ++I) {
    Word Flags = U.Arrays[I].Flags;
    Aux &A = Auxes[I];
    // A core prefetches its neighbour's slice if the two share a page.
    A.SliceBytes = alignUp(Memory.Windows[I].size(), OnHost ? 4 * KiB : 64);
    A.IsPerThread = Flags & (ArrayPrivate | ArrayOrdered);
    // Replicas beat atomics unless filling and merging them is most of the job.
    if (Flags & ArrayAccumulated && OnHost && !A.IsPerThread) {
      uint64_t Bytes = saturatingMultiply(A.SliceBytes, Info.Threads);
      A.IsPerThread =
          Bytes <= Budget && Bytes / 4 <= WorkPerLaunch + Info.Threads * KiB;
    }
    if (A.IsPerThread)
      BytesPerThread = saturatingAdd(BytesPerThread, A.SliceBytes);
    if (Flags & ArrayAccumulated && OnHost && A.IsPerThread)
      AuxThreads = Info.Threads;
  }
  if (BytesPerThread)
    AuxThreads =
        std::min({AuxThreads, std::max<Word>(Budget / BytesPerThread, 1),
                  std::max<Word>(Run.Call.Items, 64)});
  AuxThreads = std::min(AuxThreads, foldThreads(U, Info));

  for (Word I = 0; I < U.NumArrays; ++I) {
    const Array &Kind = U.Arrays[I];
    Aux &A = Auxes[I];
    uint64_t Bytes = 0;
    if (A.IsPerThread) {
      Bytes = saturatingMultiply(A.SliceBytes, AuxThreads);
    } else if (Kind.Flags & ArrayClaimed) {
      A.SliceBytes = Bytes =
          alignUp(4 * divideUp(Memory.Windows[I].size(),
                               std::max<Word>(Kind.Granule, 1)),
                  8);
    } else if (Kind.Flags & ArrayAccumulated && !OnHost && A.SliceBytes) {
      // Few bins would have every thread wait at the same atomics.
      Word Replicas = std::min<Word>(std::min(Budget, 4 * MiB) / A.SliceBytes,
                                     2 * Word(Info.ComputeUnits));
      Bytes = Replicas < 2 ? 0 : Replicas * A.SliceBytes;
      A.MostReplicas = Replicas < 2 ? 0 : Replicas;
    }
    if (Bytes)
      OFFLOAD_TRY(On.allocate(Bytes, A.Memory));
  }
  return {};
}

/// Depends on nothing that is measured, so sums round the same way each time.
Word Launcher::threadsFor(const Kernel &K, uint64_t Items) const {
  const DeviceInfo &Info = On.info();
  Word Threads = std::min(Items, foldThreads(Run.Unit, Info));
  if (!(K.Flags & KernelUneven))
    Threads = std::min(Threads, Info.Threads);
  for (size_t I = 0; I < Auxes.size(); ++I)
    if (K.Arrays >> I & 1 && Auxes[I].IsPerThread)
      return std::min(Threads, AuxThreads);
  return Threads;
}

Error Launcher::resetAux(const Kernel &K, Word Threads) {
  for (size_t I = 0; I < Auxes.size(); ++I) {
    const Array &Kind = Run.Unit.Arrays[I];
    Aux &A = Auxes[I];
    if (!(K.Arrays >> I & 1) ||
        !(Kind.Flags & (ArrayAccumulated | ArrayClaimed)))
      continue;
    uint64_t Bytes = A.SliceBytes;
    Word Pattern = 0;
    if (Kind.Flags & ArrayAccumulated) {
      A.Replicas =
          A.IsPerThread ? Threads : std::min(A.MostReplicas, Threads / 32);
      Bytes *= A.Replicas;
      Pattern = Kind.Identity;
    }
    if (Bytes)
      OFFLOAD_TRY(persistently(
          On, [&] { return On.fill(A.Memory.at(), Bytes, Pattern); }));
  }
  return {};
}

void Launcher::bind(const Placement *Place, const Kernel &K,
                    const Word *Words) {
  auto AddBuffer = [&](Word Memory) {
    Values.push_back(Memory ? Memory : Work.memory());
  };
  Values.clear();
  for (Word Rest = K.Arrays; Rest; Rest &= Rest - 1) {
    size_t I = __builtin_ctzll(Rest);
    Word Flags = Run.Unit.Arrays[I].Flags;
    Binding Where = Place ? Place->bindingOf(I) : Binding();
    AddBuffer(Where.Memory);
    Values.push_back(Where.Origin);
    if (K.Group[0])
      Values.push_back(Where.Bytes);
    if (Flags & WindowFlags) {
      Values.push_back(Data->Windows[I].Begin);
      Values.push_back(Data->Windows[I].size());
    }
    if (Flags & AuxFlags) {
      AddBuffer(Auxes[I].Memory.memory());
      Values.push_back(Auxes[I].Replicas);
      Values.push_back(Auxes[I].SliceBytes);
    }
  }
  AddBuffer(Work.memory());
  ControlAt = Values.size();
  Values.resize(ControlAt + sizeof Control / sizeof(Word));
  Values.insert(Values.end(), Words, Words + K.NumWords);
}

Function Launcher::entry(const Kernel &K, Entry Which) const {
  if (On.info().Image == ImageKind::Host)
    return {nullptr, K.Host[Which]};
  return Code->Kernels[&K - Run.Unit.Kernels][Which];
}

Error Launcher::issue(const Kernel &K, Entry Which, const Grid &Shape) {
  std::memcpy(&Values[ControlAt], &Control, sizeof Control);
  Function Target = entry(K, Which);
  OFFLOAD_TRY(
      persistently(On, [&] { return On.launch(Target, Shape, Values); }));
  Launched = true;
  LastEntry = Which;
  return {};
}

unsigned Launcher::workersFor(const Kernel &K, uint64_t Items) const {
  if (K.Flags & KernelUneven)
    return UINT32_MAX;
  Word WorkPerLaunch = Run.Call.Work / std::max<Word>(Run.Call.Launches, 1);
  return std::clamp<Word>(std::max(WorkPerLaunch, Items) / WorkPerThread, 1,
                          UINT32_MAX);
}

/// For the entries beside Main that have one thread for each of something.
Error Launcher::runFlat(const Kernel &K, Entry Which, uint64_t Threads) {
  if (On.info().Image != ImageKind::Host)
    return issue(K, Which,
                 gridOver(On.info(), entry(K, Which), {Threads, 1, 1}));
  Grid Shape;
  Shape.Groups[0] = Threads;
  Shape.Workers = Which == EntryCount ? workersFor(K, Threads) : 1;
  if (Which == EntryMerge)
    Shape.Groups[0] = Shape.Workers =
        std::min(divideUp(Threads, WorkPerThread), On.info().Threads);
  return issue(K, Which, Shape);
}

Error Launcher::runMain(const Kernel &K, Extents Sizes, uint64_t Items) {
  const DeviceInfo &Info = On.info();
  if (Info.Image == ImageKind::Host) {
    Grid Shape;
    Shape.Workers = std::min<Word>(workersFor(K, Items), Info.Threads);
    Word Parts = K.Flags & KernelUneven ? mostThreads(Info) : Shape.Workers;
    Shape.Groups[0] = K.Flags & KernelFolds ? Sizes[0] : std::min(Parts, Items);
    return issue(K, EntryMain, Shape);
  }
  if (K.Group[0])
    if (std::optional<Grid> Shape =
            gridOfTiles(Info, K, entry(K, EntryTiled), Sizes, Values.back()))
      return issue(K, EntryTiled, *Shape);

  Sizes = blocksOf(K, Sizes);
  Function Main = entry(K, EntryMain);
  // A launch that cannot fill the device has nothing to tune.
  if (!isTuned(Info) || itemsOf(Sizes) < Info.Threads / 4)
    return issue(K, EntryMain, gridOver(Info, Main, Sizes));
  size_t Index = &K - Run.Unit.Kernels;
  unsigned SizeClass = floorLog2(Items);
  auto It = Run.Memo.Tuners.find({&On, Index, SizeClass});
  if (It == Run.Memo.Tuners.end())
    It = Run.Memo.Tuners
             .try_emplace({&On, Index, SizeClass}, Run.Record.Identity,
                          Info.Model, SizeClass, groupSizes(Info, Main), Index)
             .first;
  Tuner::Trial Trial = It->second.next();
  Grid Shape = gridOver(Info, Main, Sizes, Trial.Size);
  if (!Trial.Timed)
    return issue(K, EntryMain, Shape);
  OFFLOAD_TRY(waitFor(On));
  double Start = now();
  OFFLOAD_TRY(issue(K, EntryMain, Shape));
  OFFLOAD_TRY(waitFor(On));
  It->second.record(Trial.Size, (now() - Start) / double(Items));
  return {};
}

/// Leaves at \p States what precedes each thread.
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

Error Launcher::fold(const Kernel &K, uint64_t Items) {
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
  Control = ForMain;
  OFFLOAD_TRY(runMain(K, {Threads, 1, 1}, Items));

  uint64_t Granules = 0;
  for (size_t I = 0; I < Auxes.size(); ++I)
    if (K.Arrays >> I & 1 && Auxes[I].Replicas)
      Granules =
          std::max(Granules, Data->Windows[I].size() /
                                 std::max<Word>(Run.Unit.Arrays[I].Granule, 1));
  if (Granules && hasEntry(K, EntryMerge))
    OFFLOAD_TRY(runFlat(K, EntryMerge, Granules));
  return K.StateBytes ? combineStates(K, Threads, States) : Error();
}

Error Launcher::launch(const Placement &Place, const Kernel &K, Extents Sizes,
                       const Word *Words, Word Count, Word First, Word Last) {
  Sizes[K.Rank ? K.Rank - 1 : 0] = Last - First;
  uint64_t Items = itemsOf(Sizes);
  // Launches that are all alike can be replayed.
  Control = {
      Run.Unit.Flags & UnitFallible ? Count : 1, First, Last, 0, 0, 0, 0};
  if (K.Flags & KernelFolds) {
    Control.Threads = threadsFor(K, Items);
    OFFLOAD_TRY(resetAux(K, Control.Threads));
  }
  bind(&Place, K, Words);
  double Start = isTracing() ? now() : 0;
  OFFLOAD_TRY(K.Flags & KernelFolds ? fold(K, Items)
                                    : runMain(K, Sizes, Items));
  ++threadMeter().Launches;
  On.Launches.fetch_add(1, std::memory_order_relaxed);
  if (!isTracing())
    return {};
  OFFLOAD_TRY(waitFor(On));
  trace("kernel",
        Run.Record.Where->File + ":" + std::to_string(K.Line) +
            (LastEntry == EntryTiled ? " (tiled)" : ""),
        On.info().Name, Start, Items);
  return {};
}

Error Launcher::combine(const Kernel &K, const Word *Words,
                        const std::vector<Word> &States) {
  OFFLOAD_TRY(upload(On, Work.at(StatesAt), States.data(), 2 * K.StateBytes));
  bind(nullptr, K, Words);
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
