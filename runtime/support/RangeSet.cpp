//===- RangeSet.cpp - Sets of host addresses ------------------------------===//

#include "support/RangeSet.h"

#include <iterator>

namespace offload::rt {

static bool startsBefore(Range A, Range B) { return A.Begin < B.Begin; }

RangeSet::RangeSet(std::vector<Range> Unordered) {
  if (!std::is_sorted(Unordered.begin(), Unordered.end(), startsBefore))
    std::sort(Unordered.begin(), Unordered.end(), startsBefore);
  for (Range R : Unordered)
    append(R);
}

void RangeSet::append(Range R, uint64_t Gap) {
  if (R.empty())
    return;
  if (empty() || Range{Ranges.back().End, R.Begin}.size() > Gap)
    Ranges.push_back(R);
  else
    Ranges.back().End = std::max(Ranges.back().End, R.End);
}

uint64_t RangeSet::bytes() const {
  uint64_t Total = 0;
  for (Range R : Ranges)
    Total += R.size();
  return Total;
}

bool RangeSet::contains(const RangeSet &Other) const {
  return std::all_of(Other.begin(), Other.end(),
                     [this](Range R) { return contains(R); });
}

bool RangeSet::overlaps(const RangeSet &Other) const {
  if (!hull().overlaps(Other.hull()))
    return false;
  if (count() < Other.count())
    return Other.overlaps(*this);
  return std::any_of(Other.begin(), Other.end(),
                     [this](Range R) { return overlaps(R); });
}

Range RangeSet::gapAround(Range R) const {
  Range Gap = Range::all();
  auto It = after(R.Begin);
  if (It != end() && It->Begin < R.Begin)
    Gap.Begin = R.Begin;
  else if (It != begin())
    Gap.Begin = std::prev(It)->End;
  if (It = after(R.End); It != end())
    Gap.End = std::max(It->Begin, R.End);
  return Gap;
}

void RangeSet::add(Range R) {
  if (R.empty())
    return;
  auto First = std::partition_point(Ranges.begin(), Ranges.end(),
                                    [R](Range X) { return X.End < R.Begin; });
  auto Last = std::partition_point(First, Ranges.end(),
                                   [R](Range X) { return X.Begin <= R.End; });
  if (First == Last) {
    Ranges.insert(First, R);
    return;
  }
  *First = R.hull(*First).hull(*std::prev(Last));
  Ranges.erase(std::next(First), Last);
}

void RangeSet::add(const RangeSet &Other) {
  if (Other.count() == 1)
    return add(Other.hull());
  if (contains(Other))
    return;
  std::vector<Range> Both;
  std::merge(begin(), end(), Other.begin(), Other.end(),
             std::back_inserter(Both), startsBefore);
  *this = RangeSet(std::move(Both));
}

void RangeSet::remove(Range R) {
  if (!overlaps(R))
    return;
  auto First = after(R.Begin);
  auto Last = std::partition_point(First, end(),
                                   [R](Range X) { return X.Begin < R.End; });
  Range Before{First->Begin, R.Begin}, After{R.End, std::prev(Last)->End};
  auto At = Ranges.erase(First, Last);
  if (!After.empty())
    At = Ranges.insert(At, After);
  if (!Before.empty())
    Ranges.insert(At, Before);
}

void RangeSet::remove(const RangeSet &Other) {
  if (Other.count() == 1)
    remove(Other.hull());
  else if (overlaps(Other))
    *this = *this - Other;
}

RangeSet RangeSet::operator&(Range R) const {
  RangeSet Common;
  forEach(R, [&](Range Part) { Common.Ranges.push_back(Part); });
  return Common;
}

RangeSet RangeSet::operator&(const RangeSet &Other) const {
  if (count() < Other.count())
    return Other & *this;
  RangeSet Common;
  for (Range R : Other)
    forEach(R, [&](Range Part) { Common.Ranges.push_back(Part); });
  return Common;
}

RangeSet RangeSet::operator-(const RangeSet &Other) const {
  RangeSet Rest;
  for (Range R : Ranges) {
    Other.forEach(R, [&](Range Hole) {
      Rest.append({R.Begin, Hole.Begin});
      R.Begin = Hole.End;
    });
    Rest.append(R);
  }
  return Rest;
}

RangeSet RangeSet::bridged(uint64_t Gap) const {
  RangeSet Coarse;
  for (Range R : Ranges)
    Coarse.append(R, Gap);
  return Coarse;
}

} // namespace offload::rt
