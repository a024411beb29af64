//===- GroupSizeTrials.h - Tuning a kernel by its device's clock ----------===//

#ifndef OFFLOAD_RUNTIME_TUNING_GROUPSIZETRIALS_H
#define OFFLOAD_RUNTIME_TUNING_GROUPSIZETRIALS_H

#include "device/DeviceTimer.h"
#include "tuning/Tuner.h"

namespace offload::rt {

/// Feeds a Tuner. The times are read together after the last trial, so that the
/// launches before it wait for nothing.
class GroupSizeTrials {
public:
  template <typename... ForTuner>
  explicit GroupSizeTrials(ForTuner &&...Arguments)
      : Search(std::forward<ForTuner>(Arguments)...) {}

  /// Has Launch queue the kernel, in groups of the size that it is given.
  Error launch(Device &On, uint64_t Items,
               FunctionRef<Error(unsigned)> Launch) {
    Tuner::Trial Next = Search.next();
    if (!Next.Timed)
      return Launch(Next.Size);
    DeviceTimer Timer(On);
    OFFLOAD_TRY(Timer.time([&] { return Launch(Next.Size); }));
    Unread.push_back({Next.Size, Items, std::move(Timer)});
    if (Unread.size() < Search.trialsLeft())
      return {};
    for (Trial &T : std::exchange(Unread, {})) {
      double Seconds = 0;
      OFFLOAD_TRY(T.Timer.addTo(Seconds));
      Search.record(T.Size, Seconds / double(T.Items));
    }
    return {};
  }

private:
  struct Trial {
    unsigned Size;
    uint64_t Items;
    DeviceTimer Timer;
  };

  Tuner Search;
  std::vector<Trial> Unread;
};

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_TUNING_GROUPSIZETRIALS_H
