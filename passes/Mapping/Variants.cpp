//===- Variants.cpp - Map each kernel for each target ---------------------===//

#include "Mapping/Variants.h"
#include "Mapping/Cost.h"
#include "Mapping/Parameters.h"
#include "Mapping/Rewrites/Rewrites.h"
#include "Support/Limits.h"
#include "Support/Session.h"

using namespace llvm;
using namespace offload;

namespace {

/// The rewrites that make one variant, in order.
struct Recipe {
  Flavor For;
  StringRef Name;
  SmallVector<Rewrite, 2> Required, Optional;
  void (*Bind)(Mapping &);
};

} // namespace

template <class... Rewrites>
static SmallVector<Rewrite, 2> listOf(Rewrites... Each) {
  return {Each...};
}

static SmallVector<Recipe, 0> recipes() {
  return {
#define RECIPE(Target, Name, Required, Optional, Bind)                         \
  {Flavor::Target, Name, listOf Required, listOf Optional, Bind},
#include "Mapping/Rewrites/Recipes.def"
  };
}

/// A kernel works without any one rewrite, so each has a budget of its own, and
/// meeting it only leaves the variant as it was.
static bool tryRewrite(const Plan &P, const Kernel &K, const TargetInfo &Target,
                       Rewrite Apply, Variant &V) {
  P.M.Isl.allow(limits::SchedulerOperations);
  Variant Changed = V;
  Mapping Under{P, K, Target, Changed};
  bool Applies = Apply(Under) && !P.M.Isl.failed();
  P.M.Isl.allow(0);
  if (Applies)
    V = std::move(Changed);
  return Applies;
}

static std::optional<Variant> follow(const Plan &P, const Kernel &K,
                                     const Recipe &How,
                                     const TargetInfo &Target) {
  Variant V{How.Name, How.For, K.Root};
  for (Rewrite Each : How.Required)
    if (!tryRewrite(P, K, Target, Each, V))
      return std::nullopt;
  for (Rewrite Each : How.Optional)
    tryRewrite(P, K, Target, Each, V);
  Mapping Under{P, K, Target, V};
  How.Bind(Under);
  estimateCost(P, K, Target, V);
  return V;
}

void offload::mapVariants(const Plan &P, Kernel &K) {
  TargetInfo Device = TargetInfo::device();
  TargetInfo Host = TargetInfo::host(P.M.U.function());
  for (const Recipe &How : recipes()) {
    const TargetInfo &Target = How.For == Flavor::Device ? Device : Host;
    std::optional<Variant> V = follow(P, K, How, Target);
    if (!V || (!How.Required.empty() && !canWin(*V, K, Target)))
      continue;
    auto Before = K.Parameters;
    K.Variants.push_back(std::move(*V));
    collectParameters(P, K);
    if (!How.Required.empty() && !fitsArguments(P, K)) {
      K.Variants.pop_back();
      K.Parameters = std::move(Before);
    }
  }
}
