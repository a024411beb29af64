//===- Dispatch.cpp - From a unit's call to its outcome -------------------===//

#include "policy/Dispatch.h"

#include "device/Devices.h"
#include "launch/Split.h"
#include "launch/Transaction.h"
#include "policy/Accelerators.h"
#include "report/Costs.h"
#include "report/Profile.h"
#include "support/Clock.h"
#include "support/Text.h"
#include "support/ThreadPool.h"
#include "support/Timeline.h"
#include "support/Trace.h"

namespace offload::rt {

using namespace abi;

void ThreadState::stopStopwatch() {
  if (Timing *For = std::exchange(Stopwatch.For, nullptr))
    For->record((now() - Stopwatch.Start) / Stopwatch.Work);
}

//===----------------------------------------------------------------------===//
// Falling back
//===----------------------------------------------------------------------===//

/// Whether the device is at fault, not the loop's data.
static bool isAboutDevice(Reason Why) {
  switch (Why) {
  case Reason::NoDevice:
  case Reason::NoImage:
  case Reason::UnsupportedDevice:
  case Reason::BuildFailed:
  case Reason::OutOfMemory:
  case Reason::DeviceError:
  case Reason::AfterFork:
  case Reason::ProcessExiting:
  case Reason::NewerCompiler:
    return true;
  default:
    return false;
  }
}

/// Reports a device's trouble once: for each unit if it depends on the unit.
static void warn(const Error &Trouble, UnitRecord &Unit) {
  static std::atomic<uint32_t> WarnedOfProcess;
  Reason Why = Trouble.reason();
  bool IsGeneral = Why == Reason::NoDevice || Why == Reason::DeviceError ||
                   Why == Reason::AfterFork || Why == Reason::ProcessExiting;
  uint32_t Bit = 1U << int(Why);
  if ((IsGeneral ? WarnedOfProcess : Unit.Warned).fetch_or(Bit) & Bit)
    return;
  if (settings().Choice == Settings::Policy::Named || hasErrorHandler())
    diagnose(Trouble, Unit.Where);
}

static void recordFallback(RegionRecord *Region, abi::Unit &Compiled,
                           const Error &Why, const char *Tag) {
  UnitRecord &Unit = recordOf(Compiled);
  Tag = Tag ? Tag : tagOf(Why.reason());
  // Code of version 1 does not mark the loop's end.
  if (LoopTally *Loop = noteSerialLoop(Region, *Unit.Where, Tag, Why.message());
      Loop && Compiled.Version > 1)
    beginSerialLoop(&Unit, *Unit.Where, *Loop);
  if (Why.reason() == Reason::FasterSerial ||
      Why.reason() == Reason::SwitchedOff)
    return;
  if (settings().Require) {
    LoopTally Loop;
    Loop.Detail = Why.message();
    die({Why.reason(),
         format("OFFLOAD_REQUIRE=%d, but this loop would run serially [%s]: %s",
                1 + settings().RequireLaunches, Tag,
                adviceFor(Tag, Loop).Why.c_str())},
        Unit.Where);
  }
  if (isAboutDevice(Why.reason()))
    warn(Why, Unit);
}

void fallBack(ThreadState &Thread, RegionRecord *Region, abi::Unit &Unit,
              const Error &Why, const char *Tag) {
  UnitRecord &Record = recordOf(Unit);
  Meter Before = threadMeter();
  Coherence::Scope Open(Thread.View);
  Thread.View.flush();
  noteHostWork(Region, *Record.Where, threadMeter() - Before);
  recordFallback(Region, Unit, Why, Tag);
}

void fallInward(RegionRecord *Region, abi::Unit &Unit, const char *Tag) {
  recordFallback(Region, Unit, {Reason::GuardFailed, ""}, Tag);
}

/// Makes current what the serial loops touch, and leaves the rest on devices.
static void stayOnHost(Execution &Run) {
  Coherence &View = Run.View;
  // The attempt may have opened a driver, and with it the mapped ranges.
  Coherence::Scope Open(View);
  Meter Before = threadMeter();
  const Footprint *Data = nullptr;
  if (bool IsNew; View.isResident() &&
                  (Run.Unit.Flags & UnitFallible ||
                   Run.Memo.footprint(Run.Unit, Run.Call, View, Data, IsNew) ||
                   !Data->IsComplete)) {
    View.flush();
  } else if (Data) {
    for (const Access &A : Data->Accesses) {
      View.readOnHost(A.Touched);
      View.writeOnHost(A.Written);
    }
    View.readOnHost(Data->Cells);
    View.writeOnHost(Data->WrittenCells);
  }
  noteHostWork(Run.Region, *Run.Record.Where, threadMeter() - Before);
}

bool prefersUnitsToOpenMp() {
  switch (settings().Choice) {
  case Settings::Policy::Off:
    return false;
  case Settings::Policy::Named:
    // With OFFLOAD_REQUIRE, the first unit says that there is no device.
    return settings().Require || !namedDevices().Opened.empty();
  case Settings::Policy::Automatic:
    return settings().Verify || settings().Require || mayHaveAccelerators();
  }
  return false;
}

bool prefersMergeSort() {
  constexpr unsigned FewestThreads = 8;
  return prefersUnitsToOpenMp() ||
         (settings().Choice == Settings::Policy::Automatic &&
          hostThreads() >= FewestThreads);
}

Error checkUnit(const abi::Unit &Unit) {
  if (settings().Choice == Settings::Policy::Off)
    return {Reason::SwitchedOff, ""};
  if (isFromNewerCompiler(Unit))
    return {Reason::NewerCompiler,
            "the loop was compiled for a newer runtime than this one"};
  if (settings().Choice == Settings::Policy::Named &&
      namedDevices().Opened.empty())
    return namedDevices().Failure;
  return {};
}

//===----------------------------------------------------------------------===//
// Running
//===----------------------------------------------------------------------===//

static std::string namesOf(const std::vector<Device *> &Devices) {
  std::string Names;
  for (const Device *D : Devices)
    Names += (Names.empty() ? "" : ",") + D->info().Name;
  return Names;
}

/// Leaves in \p Devices those that took part.
static Error runOn(Execution &Run, std::vector<Device *> &Devices,
                   bool IsFirstUnit) {
  OFFLOAD_TRY(checkFloatMode(Run.Unit, Devices[0]->info()));
  // A remote device is the likeliest to be lost, and many regions have only one
  // unit. So the first unit's results are copied back before it commits, while
  // the serial loops can still redo it.
  bool Eager = IsFirstUnit && !Run.View.Log && !Mappings::Exist &&
               std::any_of(Devices.begin(), Devices.end(),
                           [](Device *D) { return D->info().IsRemote; }) &&
               Run.View.isHostCurrent();
  if (Devices.size() > 1 && canSplit(Run.Unit))
    return runSplit(Run, Devices, Eager);
  Devices.resize(1);
  Error Failed = runWhole(Run, *Devices[0], Eager);
  if (Failed.reason() == Reason::OutOfMemory && !Devices[0]->info().InPlace &&
      canSplit(Run.Unit))
    return runSplit(Run, Devices, Eager);
  return Failed;
}

/// Runs the unit, keeps its results aside and puts the host back as it was.
static Error runAside(ThreadState &Thread, const RegionRun &Region,
                      Execution &Run, std::vector<Device *> &Devices) {
  Coherence &View = Run.View;
  View.flush();
  // Whole windows are compared. One that an earlier run has learned may reach
  // past today's array, into memory that changes meanwhile.
  Run.Memo.Learned.clear();
  UndoLog Log;
  View.Log = &Log;
  Error Failed = runOn(Run, Devices, /*IsFirstUnit=*/false);
  View.flush();
  View.Log = nullptr;
  const Footprint *Data;
  if (bool IsNew; !Failed && !(Failed = Run.Memo.footprint(Run.Unit, Run.Call,
                                                           View, Data, IsNew)))
    Thread.Unverified.emplace(Run, *Data, namesOf(Devices), Region.Source);
  Log.undo();
  return Failed;
}

static void account(const Execution &Run, const std::string &Device,
                    const std::string &Why, const Meter &Spent, double Start,
                    bool Failed) {
  if (isTracing() || hasTimeline())
    trace("unit", Run.Record.Where->text(), Device, Start);
  claimForUnit(now() - Start, Spent);
  std::scoped_lock Lock(Records::get().Mutex);
  UnitTally &Tally = Run.Region->Units[{Run.Record.Where, Device}];
  ++Tally.Runs;
  Tally.Failures += Failed;
  Tally.Seconds += now() - Start;
  Tally.Spent += Spent;
  Tally.Choice = Why;
  Run.Region->Spent += Spent;
  Run.Region->MaxWorkItems = std::max(Run.Region->MaxWorkItems, Run.MaxItems);
}

/// One try on \p Devices, with all its bookkeeping.
static Error attempt(ThreadState &Thread, const RegionRun &Region,
                     Execution &Run, std::vector<Device *> Devices,
                     const Choice &Chosen) {
  Run.IsTimed = Run.Region || Chosen.Learn;
  bool Verify = settings().Verify;
  if (!Run.IsTimed && !Verify)
    return runOn(Run, Devices, Region.IsFirstUnit);

  // Energy counters move too slowly for short runs.
  auto Work = double(Run.Call.Work);
  bool IsLong = Chosen.Learn && Chosen.Learn->rate() * Work > 0.1;
  double Joules = IsLong ? Devices[0]->joules().value_or(0) : 0;
  Meter Before = threadMeter();
  double Start = now();
  Error Failed = Verify ? runAside(Thread, Region, Run, Devices)
                        : runOn(Run, Devices, Region.IsFirstUnit);
  Meter Spent = threadMeter() - Before;
  if (Chosen.Learn && !Failed && !Verify) {
    // Copies to and from a device are estimated apart, since they depend on
    // what it holds. On host threads they are part of every run.
    const DeviceInfo &Info = Devices[0]->info();
    double Seconds = Info.InPlace ? now() - Start - Spent.StartupSeconds
                                  : Spent.KernelSeconds;
    // A first sample that counted the learning would rule threads out for good.
    if (Info.InPlace && !Chosen.Learn->samples())
      Seconds -= Run.LearningSeconds;
    Chosen.Learn->record(
        std::max(Seconds, 1e-9) / std::max(Work, 1.0),
        Joules > 0 ? Devices[0]->joules().value_or(Joules) - Joules : 0);
  }
  if (Run.Region)
    account(Run, namesOf(Devices), Chosen.Why, Spent, Start, bool(Failed));
  return Failed;
}

static Error runNamed(ThreadState &Thread, const RegionRun &Region,
                      Execution &Run) {
  const NamedDevices &Named = namedDevices();
  if (Named.Failure)
    warn(Named.Failure, Run.Record);
  std::vector<Device *> Alive;
  std::copy_if(Named.Opened.begin(), Named.Opened.end(),
               std::back_inserter(Alive),
               [](Device *D) { return !D->isLost(); });
  if (Alive.empty())
    return Named.Opened[0]->whyLost();
  return attempt(Thread, Region, Run, std::move(Alive), {});
}

static bool isGpu(const Device *On) {
  return On && !On->info().isHost() && !On->isLost() &&
         settings().Tiles.value_or(On->info().IsGpu);
}

bool hasGpu() {
  if (settings().Choice == Settings::Policy::Named)
    return namedDevices().Opened.size() == 1 && isGpu(namedDevices().Opened[0]);
  const std::vector<Device *> *All = accelerators();
  return All && std::any_of(All->begin(), All->end(), isGpu);
}

bool prefersTimeTiles(Word Work, Word Steps, Word Tiles) {
  // A smaller grid stays in the threads' caches anyway. Most of a launch's
  // tiles lie outside the skewed grid, and are empty.
  constexpr Word FewestSteps = 8, LeastWorkInStep = 4000000, TilesAThread = 4;
  bool IsOnThreads = settings().Choice == Settings::Policy::Automatic
                         ? !mayHaveAccelerators()
                         : settings().Choice == Settings::Policy::Named &&
                               namedDevices().Opened.size() == 1 &&
                               namedDevices().Opened[0]->info().isHost();
  return IsOnThreads &&
         settings().Tiles.value_or(Steps >= FewestSteps &&
                                   Work / Steps >= LeastWorkInStep &&
                                   Tiles >= TilesAThread * hostThreads());
}

static Error runAutomatic(ThreadState &Thread, const RegionRun &Region,
                          Execution &Run, Timing *&TimeSerial) {
  if (Region.IsFirstUnit && !Mappings::Exist)
    Thread.Trend.Regret = 0;
  for (bool HostOnly = false;; HostOnly = true) {
    Choice Chosen = choose(Run, Thread.Trend, HostOnly);
    if (Run.Unit.Flags & UnitNeedsGpu && !isGpu(Chosen.On))
      return {Reason::UnsupportedDevice, ""};
    // Verifying the serial loops against themselves would show nothing.
    if (!Chosen.On && settings().Verify)
      Chosen = {&hostDevice(), nullptr, ""};
    if (!Chosen.On) {
      TimeSerial = Chosen.Learn;
      return {Reason::FasterSerial, Chosen.Why};
    }
    // The choice may have opened a driver, and with it the mapped ranges.
    Coherence::Scope Open(Run.View);
    Error Failed = attempt(Thread, Region, Run, {Chosen.On}, Chosen);
    if (!Failed || Chosen.On->info().InPlace)
      return Failed;
    if (Failed.reason() == Reason::MisalignedData)
      continue; // Host threads accept misaligned data.
    if (!isAboutDevice(Failed.reason()))
      return Failed;
    warn(Failed, Run.Record);
    Run.Memo.FailedDevices.insert(Chosen.On);
  }
}

static bool isFailedSpeculation(Reason Why) {
  return Why == Reason::UnboundedIndex || Why == Reason::RarePath ||
         Why == Reason::ConflictingIterations ||
         Why == Reason::OrderSensitiveValue;
}

Outcome runUnit(ThreadState &Thread, const RegionRun &Region, abi::Unit &Unit,
                const Call &Call) {
  if (Error Never = checkUnit(Unit)) {
    fallBack(Thread, Region.Record, Unit, Never);
    return RunSerial;
  }
  UnitRecord &Record = recordOf(Unit);
  if (Thread.Memos.size() <= Record.Index)
    Thread.Memos.resize(Record.Index + 1);
  std::unique_ptr<UnitMemo> &Memo = Thread.Memos[Record.Index];
  if (!Memo)
    Memo = std::make_unique<UnitMemo>();
  Execution Run{Unit, Call, Record, *Memo, Thread.View, Region.Record};
  ++Run.Memo.Runs;
  Coherence::Scope Open(Thread.View);

  if (Region.HoldsBack) {
    stayOnHost(Run);
    return RunSerial;
  }

  auto &Backoff = Run.Memo.Backoff;
  Timing *TimeSerial = nullptr;
  Error Failed;
  if (Backoff.Skips) {
    --Backoff.Skips;
    Failed = Backoff.Last;
  } else {
    Failed = settings().Choice == Settings::Policy::Named
                 ? runNamed(Thread, Region, Run)
                 : runAutomatic(Thread, Region, Run, TimeSerial);
    if (!Failed) {
      Backoff.Failures = 0;
      return settings().Verify ? RunVerify : RunDone;
    }
    if (isFailedSpeculation(Failed.reason()) && ++Backoff.Failures > 2) {
      Backoff.Skips = 1U << std::min(Backoff.Failures - 2, 8U);
      Backoff.Last = Failed;
    }
  }

  Reason Why = Failed.reason();
  if (Unit.Flags & UnitIsOptional && Why != Reason::FasterSerial)
    return RunInner;
  bool GoesInward =
      Unit.Flags & UnitHasInner &&
      (Why == Reason::ConflictingIterations || Why == Reason::RarePath ||
       Why == Reason::OverlappingArrays);
  if (!GoesInward)
    stayOnHost(Run);
  recordFallback(Run.Region, Unit, Failed, nullptr);
  if (GoesInward)
    return RunInner;
  if (TimeSerial)
    Thread.Stopwatch = {TimeSerial, now(), double(Call.Work)};
  return RunSerial;
}

void recordQuietLoop(RegionRecord *Region, Site &Where) {
  if (!Region)
    return;
  const Place &At = placeOf(&Where);
  if (settings().Choice == Settings::Policy::Off)
    return continueAsSerial(
        At, *noteSerialLoop(Region, At, tagOf(Reason::SwitchedOff)));
  // A unit's fallback version may be listed already, with the run-time test
  // that failed. That reason is the more useful one.
  const char *Tag = Where.Reason ? Where.Reason : tagOf(Reason::FasterSerial);
  if (Where.Reason || !hasOtherReason(*Region, At, Tag))
    continueAsSerial(At, *noteQuietLoop(Region, At, Tag));
}

void finishVerification(ThreadState &Thread, RegionRecord *Region) {
  std::optional<Verification> Pending = std::exchange(Thread.Unverified, {});
  if (!Pending)
    return;
  Error Mismatch = Pending->compare();
  {
    std::scoped_lock Lock(Records::get().Mutex);
    VerifyTally &Tally = Records::get().Verified[{Pending->unit().Where, ""}];
    Pending->countIn(Tally);
    Tally.Mismatches += bool(Mismatch);
    if (Region)
      Region->Mismatches += bool(Mismatch);
  }
  if (!Mismatch)
    return;
  UnitRecord &Unit = Pending->unit();
  if (settings().Require)
    die(Mismatch, Unit.Where);
  if (uint32_t Bit = 1U << int(Reason::Mismatch);
      !(Unit.Warned.fetch_or(Bit) & Bit))
    diagnose(Mismatch, Unit.Where);
}

} // namespace offload::rt
