//===- Choice.cpp - Where `auto` runs a unit ------------------------------===//
//
// Each option gets an estimate: measured if there is one for this size class,
// else from the guesses below, which only have to pick a sensible first try.
//
//===----------------------------------------------------------------------===//

#include "policy/Choice.h"

#include "device/Devices.h"
#include "launch/Geometry.h"
#include "policy/Accelerators.h"
#include "support/Text.h"
#include "support/ThreadPool.h"

#include <algorithm>
#include <cmath>

namespace offload::rt {

namespace {

constexpr double HostInstruction = 0.15e-9;
constexpr double HostLaunch = 1.5e-6;
constexpr double HostSnapshotByte = 0.4e-9; ///< To copy into new pages.
constexpr double GpuThreadInstruction = 4e-9;
constexpr double GpuInstruction = 0.5e-12; ///< With all its threads busy.
constexpr double GpuLaunch = 4e-6;
/// On one core, through a driver. A server may offer a CPU.
constexpr double CpuDriverInstruction = 4 * HostInstruction;
constexpr double ColdRunSeconds = 0.05, TrialSeconds = 4e-3;

struct Option {
  Device *On = nullptr;
  Timing *Known = nullptr;
  double Seconds = HUGE_VAL;

  uint64_t samples() const { return Known ? Known->samples() : 0; }
};

class Chooser {
public:
  Chooser(Execution &Run, MigrationState &Trend)
      : Run(Run), Trend(Trend), Work(double(Run.Call.Work)),
        Items(double(std::max<Word>(Run.Call.Items, 1))),
        Launches(double(std::max<Word>(Run.Call.Launches, 1))) {}

  Choice decide(bool HostOnly);

private:
  Option estimate(Device *On, double Guess);
  double guessDevice(const DeviceInfo &Info) const;
  const Option &pickHost();
  void considerStarting(double HostSeconds);
  bool pickAccelerator(double HostSeconds);
  bool isWorthMoving(double Gain, double MoveCost);
  std::string explain(const Option &Picked) const;

  Execution &Run;
  MigrationState &Trend;
  double Work, Items, Launches;
  Option Serial, Threads, Accelerator;
  double CopySeconds = 0;
  bool IsExploring = false;
};

} // namespace

Option Chooser::estimate(Device *On, double Guess) {
  unsigned SizeClass = floorLog2(Run.Call.Work);
  auto &Timings = Run.Memo.Timings;
  auto It = Timings.find({On, SizeClass});
  if (It == Timings.end()) {
    std::string Model = On ? On->info().Model : "serial " + hostName();
    It = Timings
             .try_emplace({On, SizeClass},
                          HistoryKey{Run.Record.Identity, Model, SizeClass,
                                     "seconds-per-instruction"})
             .first;
  }
  Timing &Known = It->second;
  return {On, &Known, Known.samples() ? Known.rate() * Work : Guess};
}

double Chooser::guessDevice(const DeviceInfo &Info) const {
  double Instruction =
      Info.IsGpu ? std::max(GpuThreadInstruction / Items, GpuInstruction)
                 : CpuDriverInstruction / Info.ComputeUnits;
  return Info.LinkSeconds + Launches * GpuLaunch + Work * Instruction;
}

/// How many times the serial loops' work host threads have to do.
static double passesOf(const abi::Unit &Unit) {
  bool Scans =
      std::any_of(Unit.Kernels, Unit.Kernels + Unit.NumKernels,
                  [](const abi::Kernel &K) { return K.Host[abi::EntryCount]; });
  bool Stamps = std::any_of(
      Unit.Arrays, Unit.Arrays + Unit.NumArrays,
      [](const abi::Array &A) { return A.Flags & abi::ArrayStamped; });
  // A unit that can fail checks as it goes, and works on copies. Stamps also
  // keep its loops from being vectorised.
  double Checks = 0;
  if (Unit.Flags & abi::UnitFallible)
    Checks = Unit.Flags & abi::UnitChecksLightly ? 0.3 : 1 + Stamps;
  return (Unit.Flags & abi::UnitScattered ? 5 : 1.2) + Scans + Checks;
}

static double bytesOf(const abi::Span &S) {
  return S.Width > 0 && S.Count[0] > 0 && S.Count[1] > 0
             ? double(S.Width) * double(S.Count[0]) * double(S.Count[1])
             : 0;
}

/// What is copied before the launch, so that iterations can read old values.
static double snapshotBytes(const Execution &Run) {
  double Bytes = 0;
  for (Word I = 0; I < Run.Unit.NumSpans; ++I)
    if (Run.Unit.Arrays[Run.Unit.Spans[I].Array].Flags & abi::ArraySnapshot)
      Bytes = std::max(Bytes, bytesOf(Run.Call.Spans[I]));
  return Bytes;
}

const Option &Chooser::pickHost() {
  if (Run.Call.Work < SmallestParallelWork) {
    Serial.Seconds = Work * HostInstruction;
    return Serial;
  }
  Serial = estimate(nullptr, Work * HostInstruction);
  double Width = std::min<double>(hostThreads(), Items);
  if (Width < 2 || !Run.Unit.NumKernels ||
      !Run.Unit.Kernels[0].Host[abi::EntryMain])
    return Serial;
  Threads =
      estimate(&hostDevice(), (Launches + 1) * HostLaunch +
                                  snapshotBytes(Run) * HostSnapshotByte +
                                  passesOf(Run.Unit) * Serial.Seconds / Width);
  // `auto` must never be slower than the serial loops. So if threads are
  // measured to be slower than the guess for those, the serial loops are tried
  // at once.
  if (Threads.samples() && !Serial.samples())
    Serial.Seconds = std::min(Serial.Seconds, Threads.Seconds * Width);

  bool ThreadsLead = Threads.Seconds < Serial.Seconds;
  const Option &Best = ThreadsLead ? Threads : Serial;
  const Option &Other = ThreadsLead ? Serial : Threads;
  // Threads take a while to wake, and data to reach their caches, so a trial of
  // a short loop is many runs in a row.
  uint64_t Streak = 1 << floorLog2(uint64_t(
                        std::clamp(TrialSeconds / Other.Seconds, 1.0, 64.0)));
  // Cold runs are slow, so the slower option also gets a few trials. Each waits
  // until it costs at most a twentieth of the time spent in the faster one,
  // unless it is nearly free.
  double Loss = Other.Seconds - Best.Seconds;
  double Spent = Best.Seconds * double(std::max(Best.samples(), Run.Memo.Runs));
  if (Other.samples() < std::max(Timing::WarmSamples, Streak)) {
    IsExploring =
        Best.samples() >= Timing::WarmSamples &&
        (Loss < 100e-6 || Spent > 20 * Loss * double(Other.samples() + 1));
    // The very first run also pays for touching the program's new pages.
    IsExploring |= !ThreadsLead && Threads.samples() == 1 && Serial.samples() &&
                   Loss < Serial.Seconds;
  } else if (Loss < 2 * Best.Seconds) {
    // The machine's load may have changed. Trials take about 1/64 of the time,
    // so the closer the race, the more often they come.
    uint64_t Period =
        Streak << (floorLog2(uint64_t(2 + 64 * Loss / Best.Seconds)) + 1);
    IsExploring = Period - Run.Memo.Runs % Period <= Streak;
  }
  return IsExploring ? Other : Best;
}

bool Chooser::isWorthMoving(double Gain, double MoveCost) {
  double Push = Trend.Regret > 0 ? Trend.Regret / Trend.Patience : Trend.Regret;
  bool ToDevice = Gain + Push > MoveCost;
  double Total = Trend.Regret + Gain;
  Trend.Regret = ToDevice ? std::min(Total, 0.0) : std::max(Total, 0.0);
  if (ToDevice && Gain <= MoveCost)
    Trend.Patience = std::min(2 * Trend.Patience, 1024.0);
  Trend.Settled = ToDevice && MoveCost <= 0 ? Trend.Settled + 1 : 0;
  if (Trend.Settled >= 8)
    Trend.Patience = 1;
  return ToDevice;
}

void Chooser::considerStarting(double HostSeconds) {
  DeviceInfo Typical;
  Typical.IsGpu = true;
  double Gain = HostSeconds - guessDevice(Typical), Bytes = 0;
  if (Gain <= 0)
    return;
  for (Word I = 0; I < Run.Unit.NumSpans; ++I)
    Bytes += bytesOf(Run.Call.Spans[I]);
  // Within a region, only the first of a unit's repeats pays for the copies.
  double Owed = Bytes / Typical.LinkBytesPerSecond - Trend.Regret;
  Trend.Regret += Gain;
  if (double Saved = Gain - std::max(Owed, 0.0); Saved > 0)
    missAccelerator(Saved);
}

bool Chooser::pickAccelerator(double HostSeconds) {
  const Footprint *Data = nullptr;
  double MoveCost = 0;
  for (Device *On : *accelerators()) {
    const DeviceInfo &Info = On->info();
    if (On->isLost() || Run.Memo.FailedDevices.count(On))
      continue;
    Option This = estimate(On, guessDevice(Info));
    // One cold run must not rule a device out for good, if another is cheap.
    if (This.samples() < Timing::WarmSamples && This.Seconds < ColdRunSeconds)
      This.Seconds = std::min(This.Seconds, guessDevice(Info));
    if (This.Seconds >= HostSeconds && !Run.View.isResident())
      continue;
    if (bool IsNew;
        !Data && Run.Memo.footprint(Run.Unit, Run.Call, Run.View, Data, IsNew))
      return false;
    // What is written has to come back; what comes to the host now will most
    // likely have to return to the device.
    double There = 0, Here = 0;
    for (const Access &A : Data->Accesses) {
      There += double(Run.View.bytesAway(On, A));
      There += double((A.Written - Run.View.cacheFor(*On, A).newer()).bytes());
      Here += 2 * double(Run.View.bytesAway(nullptr, A));
    }
    double Cost = (There - Here) / Info.LinkBytesPerSecond +
                  (double(There > 0) - 2 * (Here > 0)) * Info.LinkSeconds;
    if (This.Seconds + Cost < Accelerator.Seconds + MoveCost) {
      Accelerator = This;
      MoveCost = Cost;
      CopySeconds = There / Info.LinkBytesPerSecond;
    }
  }
  return Accelerator.On &&
         isWorthMoving(HostSeconds - Accelerator.Seconds, MoveCost);
}

std::string Chooser::explain(const Option &Picked) const {
  std::string Text = IsExploring && &Picked != &Accelerator ? "a trial; " : "";
  for (const Option *O : {&Serial, &Threads, &Accelerator})
    if (std::isfinite(O->Seconds))
      Text += format("%s%s %s (%s)", O == &Serial ? "" : ", ",
                     O->On ? O->On->info().Name.c_str() : "serial",
                     formatSeconds(O->Seconds).c_str(),
                     O->samples() ? "measured" : "estimated");
  if (Accelerator.On)
    return Text + " plus " + formatSeconds(CopySeconds) + " of copies";
  if (canStartAccelerators())
    return Text + "; too little work so far to repay starting a driver";
  return Text;
}

Choice Chooser::decide(bool HostOnly) {
  const Option *Picked = &pickHost();
  // The serial time is only guessed here, so it is not compared with the
  // threads' measured time.
  double HostSeconds = Threads.samples() && !Serial.samples()
                           ? Threads.Seconds
                           : std::min(Serial.Seconds, Threads.Seconds);
  HostOnly |= bool(checkFloatMode(Run.Unit, DeviceInfo()));
  if (!HostOnly && canStartAccelerators())
    considerStarting(HostSeconds);
  if (!HostOnly && accelerators() && pickAccelerator(HostSeconds))
    Picked = &Accelerator;
  // Not every run is timed: timing an accelerator means waiting for it, and
  // even reading the clock slows a short loop.
  bool Measures =
      Picked->samples() < Timing::WarmSamples ||
      (Picked != &Accelerator && (IsExploring || Picked->Seconds > 1e-4)) ||
      Run.Memo.Runs % (Picked == &Accelerator ? 64 : 16) == 0;
  return {Picked->On, Measures ? Picked->Known : nullptr,
          Run.Region ? explain(*Picked) : std::string()};
}

Choice choose(Execution &Run, MigrationState &Trend, bool HostOnly) {
  return Chooser(Run, Trend).decide(HostOnly);
}

} // namespace offload::rt
