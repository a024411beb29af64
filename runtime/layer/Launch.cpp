//===- Launch.cpp - Launching with a tuned work-group size ----------------===//

#include "layer/Launch.h"
#include "layer/Inspect.h"
#include "support/Settings.h"
#include "tuning/History.h"
#include "tuning/Tuner.h"

#include <algorithm>
#include <cstdio>
#include <map>
#include <memory>
#include <mutex>
#include <vector>

using namespace offload;
using namespace offload::layer;

namespace {

using Extents = std::array<size_t, 3>;

/// The candidate that stands for whatever the program asked for.
constexpr unsigned ProgramsOwn = 1;
constexpr unsigned Candidates[] = {32, 64, 128, 256, 1024};

/// Launches of one kernel's code on one model of device.
struct Subject {
  KernelFacts Facts;
  uint64_t Launches = 0, Changed = 0;
  unsigned LastSize = ProgramsOwn;
  /// By size class, and by which candidates fit.
  std::map<std::pair<unsigned, unsigned>, std::unique_ptr<rt::Tuner>> Tuners;
};

struct State {
  std::mutex Lock;
  std::map<std::pair<uint64_t, std::string>, Subject> Subjects;
  std::map<cl_kernel, std::map<cl_device_id, Subject *>> Kernels;
};

/// A launch whose time the tuner wants.
struct Timing {
  rt::Tuner *Tuner;
  unsigned Size;
  double Scale;
};

} // namespace

/// Never destroyed: the driver's threads report times until the process ends.
static State &state() {
  static State &Instance = *new State;
  return Instance;
}

static Subject &subjectOf(cl_kernel Kernel, cl_device_id Device) {
  Subject *&Known = state().Kernels[Kernel][Device];
  if (!Known) {
    KernelFacts Facts = inspect(Kernel, Device);
    Known = &state().Subjects[{Facts.Hash, Facts.Device}];
    Known->Facts = std::move(Facts);
  }
  return *Known;
}

/// A group of \p Size threads that divides the grid, as long as it can be in
/// the first dimension, where neighbours usually touch neighbouring memory.
static std::optional<Extents> shapeFor(size_t Size, const Extents &Grid,
                                       const KernelFacts &Facts) {
  if (Size > Facts.MaxGroup)
    return std::nullopt;
  Extents Group = {1, 1, 1};
  for (size_t D = 0; D < Group.size(); ++D)
    for (; Size > 1 && Grid[D] % (2 * Group[D]) == 0 &&
           2 * Group[D] <= Facts.MaxExtents[D];
         Size /= 2)
      Group[D] *= 2;
  return Size == 1 ? std::optional(Group) : std::nullopt;
}

/// If not, the driver's error is part of how the program behaves.
static bool isValid(const Extents &Grid, cl_uint Rank, const size_t *Local,
                    const KernelFacts &Facts) {
  size_t Threads = 1;
  for (cl_uint D = 0; D < Rank; ++D) {
    if (!Grid[D] || (Local && (!Local[D] || Local[D] > Facts.MaxExtents[D] ||
                               Grid[D] % Local[D])))
      return false;
    Threads *= Local ? Local[D] : 1;
  }
  return Threads <= Facts.MaxGroup;
}

static unsigned sizeClassOf(const Extents &Grid) {
  return 63 - __builtin_clzll((Grid[0] * Grid[1] * Grid[2]) | 1);
}

static rt::Tuner &tunerFor(Subject &S, const Extents &Grid) {
  std::vector<unsigned> Sizes = {ProgramsOwn};
  unsigned Fitting = 0;
  for (unsigned Size : Candidates)
    if (shapeFor(Size, Grid, S.Facts)) {
      Sizes.push_back(Size);
      Fitting |= Size;
    }
  auto &Tuner = S.Tuners[{sizeClassOf(Grid), Fitting}];
  if (!Tuner)
    Tuner = std::make_unique<rt::Tuner>(S.Facts.Hash + Fitting, S.Facts.Device,
                                        sizeClassOf(Grid), std::move(Sizes));
  return *Tuner;
}

static void recordTime(cl_event Event, cl_int Status, void *Data) {
  std::unique_ptr<Timing> T(static_cast<Timing *>(Data));
  auto Get = Next.clGetEventProfilingInfo;
  auto Start = query<cl_ulong>(Get, Event, CL_PROFILING_COMMAND_START);
  auto End = query<cl_ulong>(Get, Event, CL_PROFILING_COMMAND_END);
  if (Status == CL_COMPLETE && End > Start)
    T->Tuner->record(T->Size, double(End - Start) * 1e-9 * T->Scale);
}

cl_int layer::launchTuned(cl_command_queue Queue, cl_kernel Kernel,
                          cl_uint Rank, const size_t *Offset,
                          const size_t *Global, const size_t *Local,
                          cl_uint NumWaits, const cl_event *Waits,
                          cl_event *Event) {
  auto Launch = [&](const size_t *Group, cl_event *Done) {
    return Next.clEnqueueNDRangeKernel(Queue, Kernel, Rank, Offset, Global,
                                       Group, NumWaits, Waits, Done);
  };
  auto Device =
      query<cl_device_id>(Next.clGetCommandQueueInfo, Queue, CL_QUEUE_DEVICE);
  if (!Device || !Kernel || !Global || Rank < 1 || Rank > 3)
    return Launch(Local, Event);
  Extents Grid = {1, 1, 1};
  std::copy_n(Global, Rank, Grid.begin());

  std::unique_lock Guard(state().Lock);
  Subject &S = subjectOf(Kernel, Device);
  ++S.Launches;
  if (!S.Facts.Obstacle.empty() || !isValid(Grid, Rank, Local, S.Facts)) {
    Guard.unlock();
    return Launch(Local, Event);
  }
  rt::Tuner &Tuner = tunerFor(S, Grid);
  rt::Tuner::Trial Trial = Tuner.next();
  std::optional<Extents> Group;
  if (Trial.Size != ProgramsOwn)
    Group = shapeFor(Trial.Size, Grid, S.Facts);
  S.LastSize = Trial.Size;
  S.Changed += Group.has_value();
  Guard.unlock();

  cl_event Own = nullptr, *Done = Event || !Trial.Timed ? Event : &Own;
  if (cl_int Status = Launch(Group ? Group->data() : Local, Done))
    return Group ? Launch(Local, Event) : Status;
  if (Trial.Timed) {
    // Grids of one size class differ by up to a factor of two.
    double Scale = double(size_t(1) << sizeClassOf(Grid)) /
                   double(Grid[0] * Grid[1] * Grid[2]);
    auto *T = new Timing{&Tuner, Trial.Size, Scale};
    if (Next.clSetEventCallback(*Done, CL_COMPLETE, recordTime, T))
      delete T;
  }
  if (Own)
    Next.clReleaseEvent(Own);
  return CL_SUCCESS;
}

void layer::forgetKernel(cl_kernel Kernel) {
  std::lock_guard Guard(state().Lock);
  state().Kernels.erase(Kernel);
}

void layer::finishTuning() {
  rt::saveHistory();
  if (rt::settings().Report != "1")
    return;
  std::lock_guard Guard(state().Lock);
  std::multimap<std::string, const Subject *> ByName;
  for (const auto &[Key, S] : state().Subjects)
    ByName.emplace(S.Facts.Name, &S);
  for (const auto &[Name, S] : ByName) {
    std::string Fate = "left alone: " + S->Facts.Obstacle;
    if (S->Facts.Obstacle.empty())
      Fate = "tuned: " + std::to_string(S->Changed) + " of " +
             std::to_string(S->Launches) + " launches changed, the last to " +
             (S->LastSize == ProgramsOwn ? "the program's own size"
                                         : std::to_string(S->LastSize));
    std::fprintf(stderr, "offload layer: %s: %s\n", Name.c_str(), Fate.c_str());
  }
}
