//===- Execution.cpp - The state of one execution of a unit ---------------===//

#include "launch/Execution.h"

#include "device/Devices.h"

#include <cstring>

namespace offload::rt {

template <typename Item>
static bool isSame(const std::vector<Item> &Kept, const Item *Now) {
  return Kept.empty() ||
         !std::memcmp(Kept.data(), Now, Kept.size() * sizeof *Now);
}

Error UnitMemo::footprint(const abi::Unit &Unit, const abi::Call &Call,
                          Coherence &View, const Footprint *&Result,
                          bool &IsNew) {
  IsNew = false;
  for (Entry &E : Recent)
    if (E.IsUsable && E.WindowVersion == Learned.version() &&
        isSame(E.Bases, Call.Bases) && isSame(E.Spans, Call.Spans) &&
        (E.IsUsable = E.Data.isCurrent(View))) {
      Result = &E.Data;
      return {};
    }
  IsNew = true;
  Entry &E = Recent[Oldest++ % Recent.size()];
  E.IsUsable = false;
  OFFLOAD_TRY(findFootprint(Unit, Call, Learned, View, E.Data));
  E.Bases.assign(Call.Bases, Call.Bases + Unit.NumArrays);
  E.Spans.assign(Call.Spans, Call.Spans + Unit.NumSpans);
  E.WindowVersion = Learned.version();
  E.IsUsable = !E.Data.IsClipped;
  Result = &E.Data;
  return {};
}

const Program &UnitMemo::program(Device &On, const abi::Unit &Unit,
                                 uint64_t Identity) {
  auto [It, IsNew] = Programs.try_emplace(&On);
  if (IsNew)
    It->second = loadProgram(On, Unit, Identity);
  return It->second;
}

Error Execution::drive(abi::Attempt &Into) const {
  Into.Of = &Unit;
  Unit.Driver(&Into, Call.Parameters);
  return Into.Failed;
}

std::optional<Execution::OnlyLaunch> Execution::onlyLaunch() const {
  struct DryRun final : abi::Attempt {
    Error launch(const abi::Kernel &K, const int64_t *Sizes,
                 const Word *Words) override {
      if (Seen)
        return {Reason::GuardFailed, ""};
      Seen = {{Sizes[0], Sizes[1], Sizes[2]}, {Words, Words + K.NumWords}};
      return {};
    }
    std::optional<OnlyLaunch> Seen;
  } Try;
  if (Unit.NumKernels != 1 || drive(Try))
    return std::nullopt;
  return Try.Seen;
}

void Execution::noteSerialLaunches(const abi::Attempt &Done) const {
  if (Region)
    for (auto [Site, Runs] : Done.SerialLaunches)
      noteSerialLoop(Region, placeOf(Site),
                     Site && Site->Reason ? Site->Reason : "one-device-thread",
                     "its iterations depend on each other, so one thread of "
                     "the device ran it",
                     Runs);
}

} // namespace offload::rt
