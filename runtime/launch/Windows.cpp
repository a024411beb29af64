//===- Windows.cpp - Learning where data-dependent subscripts land --------===//

#include "launch/Windows.h"

#include "support/Arithmetic.h"

namespace offload::rt {

Range Windows::known(size_t Array, Address Base) const {
  if (Array >= Hints.size() || !Hints[Array].Misses)
    return {};
  return {Base + Hints[Array].Begin, Base + Hints[Array].End};
}

uint64_t Windows::slack(size_t Array, uint64_t Size) const {
  if (Array >= Hints.size() || !Hints[Array].Misses)
    return 0;
  unsigned Repeats = Hints[Array].Misses - 1;
  return (Size >> (5 - std::min(2 * Repeats, 5U))) +
         (256 << std::min(2 * Repeats, 12U));
}

void Windows::learn(const abi::Unit &Unit, const abi::Call &Call,
                    const abi::Miss *Misses) {
  Hints.resize(Unit.NumArrays);
  for (size_t I = 0; I < Unit.NumArrays; ++I) {
    if (!Misses[I].End && !Misses[I].NotBegin)
      continue;
    Address Base = Call.Bases[I], Begin = ~Misses[I].NotBegin;
    Range Seen = known(I, Base).hull(
        {Begin, std::max(Misses[I].End, saturatingAdd(Begin, 1))});
    Hints[I] = {int64_t(Seen.Begin - Base), int64_t(Seen.End - Base),
                Hints[I].Misses + 1, Base};
  }
  Work = Call.Work;
  ++Version;
}

void Windows::expireFor(const abi::Call &Call) {
  constexpr unsigned MostSmallRuns = 64;
  SmallRuns = Call.Work < Work / 8 ? SmallRuns + 1 : 0;
  if (empty() || !SmallRuns)
    return;
  bool HaveMoved = true;
  for (size_t I = 0; I < Hints.size(); ++I)
    HaveMoved &= !Hints[I].Misses || Hints[I].Base != Call.Bases[I];
  if (HaveMoved || SmallRuns > MostSmallRuns)
    clear();
}

void Windows::clear() {
  Hints.clear();
  ++Version;
}

} // namespace offload::rt
