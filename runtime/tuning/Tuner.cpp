//===- Tuner.cpp - Figures that are learned from real launches ------------===//

#include "tuning/Tuner.h"

#include <algorithm>
#include <cmath>

namespace offload::rt {

/// A kernel that is launched this seldom is not worth waiting for.
constexpr size_t UntimedLaunches = 2;
constexpr size_t Rounds = 3;

Tuner::Tuner(uint64_t Hash, std::string Device, unsigned SizeClass,
             std::vector<unsigned> Sizes, size_t Kernel)
    : Key{Hash, std::move(Device), SizeClass,
          "group-size-" + std::to_string(Kernel)},
      Candidates(std::move(Sizes)), Fastest(Candidates.size(), HUGE_VAL) {
  std::optional<Measurement> Known = recall(Key);
  for (unsigned Size : Candidates)
    if (Candidates.size() == 1 || (Known && Known->Value == Size))
      Winner = Size;
}

Tuner::Trial Tuner::next() {
  std::scoped_lock Lock(Mutex);
  if (Winner)
    return {Winner, false};
  if (++Launches <= UntimedLaunches)
    return {Candidates[0], false};
  // Taking turns evens out a device that is still speeding up.
  return {Candidates[(Launches - UntimedLaunches - 1) % Candidates.size()],
          true};
}

size_t Tuner::trialsLeft() {
  std::scoped_lock Lock(Mutex);
  return Rounds * Candidates.size() - Recorded;
}

void Tuner::record(unsigned Size, double Seconds) {
  std::scoped_lock Lock(Mutex);
  size_t Index = std::find(Candidates.begin(), Candidates.end(), Size) -
                 Candidates.begin();
  if (Winner || Index == Candidates.size())
    return;
  Fastest[Index] = std::min(Fastest[Index], Seconds);
  if (++Recorded < Rounds * Candidates.size())
    return;
  Winner = Candidates[std::min_element(Fastest.begin(), Fastest.end()) -
                      Fastest.begin()];
  remember(Key, Winner, Recorded);
}

Timing::Timing(HistoryKey Of) : Key(std::move(Of)) {
  if (std::optional<Measurement> Known = recall(Key);
      Known && Known->Under.resemble(Conditions::current())) {
    Rate = Known->Value;
    Samples = Known->Samples;
    Joules = Known->Joules;
  }
}

void Timing::record(double Sample, double Energy) {
  // Noise only ever adds time, so a slow sample counts for little.
  if (!Samples)
    Rate = Sample;
  else if (Samples < WarmSamples)
    Rate = std::min(Rate, Sample);
  else
    Rate += (std::min(Sample, 2 * Rate) - Rate) / (Sample < Rate ? 2 : 8);
  Joules = Energy > 0 ? Energy : Joules;
  ++Samples;
  if (++Fresh <= 2 * WarmSamples || !(Fresh & (Fresh - 1)))
    remember(Key, Rate, Samples, Joules);
}

} // namespace offload::rt
