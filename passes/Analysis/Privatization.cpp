//===- Privatization.cpp - Arrays that iterations can share after all -----===//

#include "Analysis/Privatization.h"

using namespace llvm;
using namespace offload;

bool Privatization::canFail() const {
  return Kind == Claimed || !Tests.empty() ||
         (Merge == Merging::LastWrite && !Straying.empty());
}

abi::Word Privatization::flags() const {
  auto If = [](bool Condition, abi::Word Flag) { return Condition ? Flag : 0; };
  return If(Kind == Private, abi::ArrayPrivate) |
         If(Kind == Accumulated, abi::ArrayAccumulated) |
         If(Kind == Claimed || Kind == Renamed, abi::ArrayClaimed) |
         If(Ordered, abi::ArrayOrdered) |
         If(Merge == Merging::Scan, abi::ArrayScanned) |
         If(Merge == Merging::LastWrite, abi::ArrayStamped) |
         If(!FromSnapshot.empty(), abi::ArraySnapshot);
}

StringRef Privatization::name() const {
  switch (Kind) {
  case Disjoint:
    return "disjoint";
  case Private:
    return "private";
  case Accumulated:
    return Merge == Merging::Combine ? "accumulated"
           : Merge == Merging::Scan  ? "scanned"
                                     : "stamped";
  case Claimed:
    return AllowsEqualStores      ? "claimed by value"
           : FromSnapshot.empty() ? "claimed"
                                  : "claimed and renamed";
  case Marked:
    return "marked";
  case Renamed:
    return "renamed";
  }
  llvm_unreachable("unknown kind of privatization");
}

std::optional<Privatization> offload::asPrivate(Model &M, const Statement &Body,
                                                unsigned Array) {
  if (std::optional<Privatization> Found = asFilled(M, Body, Array))
    return Found;
  if (std::optional<Privatization> Found = asRenamed(M, Body, Array))
    return Found;
  return asStamped(M, Body, Array);
}
