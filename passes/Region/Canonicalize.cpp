//===- Canonicalize.cpp - Bring regions into the form that is analysed ----===//

#include "Region/Canonicalize.h"
#include "Region/Regions.h"
#include "Region/Simplify.h"
#include "Support/Limits.h"
#include "Support/Remarks.h"
#include "Support/Variables.h"
#include "llvm/IR/InstIterator.h"

using namespace llvm;
using namespace offload;

/// Inlining can turn a call through a pointer into a direct one, so it repeats.
static constexpr unsigned InliningRounds = 4;

/// One that is left in a landing pad would keep its object in memory.
static bool isDestructor(const CallBase &Call) {
  StringRef Name = Call.getCalledOperand()->getName();
  return Name.ends_with("D1Ev") || Name.ends_with("D2Ev");
}

bool offload::checkMarkers(Function &F, Session &S) {
  // The rest of an -O0 pipeline leaves the function alone in any case.
  F.removeFnAttr(Attribute::OptimizeNone);
  declareVariables(F);
  simplifyForAnalysis(F, S);
  if (Regions(F).fault())
    S.Passes.threadJumps(F, limits::DesperateThreading);
  auto Fault = Regions(F).fault();
  if (Fault)
    Remarks(F).error(Fault->Where, Fault->Message);
  return !Fault;
}

bool offload::canonicalize(Function &F, Callees &Called, Session &S) {
  if (!checkMarkers(F, S))
    return false;
  for (unsigned Round = 0; Round < InliningRounds; ++Round) {
    Regions Found(F);
    SmallVector<CallBase *> Calls;
    for (Instruction &I : instructions(F))
      if (auto *Call = dyn_cast<CallBase>(&I))
        if (Found.contains(I.getParent()) ||
            (Found.followsUnwinding(I.getParent()) && isDestructor(*Call)))
          Calls.push_back(Call);
    if (!Called.inlineSmall(Calls, limits::InlinedTotal))
      break;
    simplifyForAnalysis(F, S);
  }
  Regions Split(F);
  S.Passes.normalizeLoops(F);
  return true;
}
