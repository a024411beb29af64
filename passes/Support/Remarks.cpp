//===- Remarks.cpp - Everything that the plugin tells the user ------------===//

#include "Support/Remarks.h"
#include "Support/Source.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace offload;

template <class Remark>
void Remarks::emit(const DebugLoc &Where, StringRef Tag,
                   const Twine &Message) const {
  Remark R("offload", Tag, inUserCode(Where), &F.getEntryBlock());
  F.getContext().diagnose(R << Message.str());
}

/// What is wrong, and on which line if that is not the loop's own.
static std::string explain(const DebugLoc &Loop, const Refusal &Why) {
  DebugLoc Culprit = inUserCode(Why.Where), Start = inUserCode(Loop);
  std::string Text = Why.message();
  if (Culprit && Start && Culprit.getLine() &&
      Culprit.getLine() != Start.getLine())
    Text += " (line " + std::to_string(Culprit.getLine()) + ")";
  return Text;
}

void Remarks::offloaded(const DebugLoc &Loop, StringRef Tag,
                        const Twine &Message) const {
  emit<OptimizationRemark>(Loop, Tag, Message);
}

void Remarks::refused(const DebugLoc &Loop, const Refusal &Why) const {
  emit<OptimizationRemarkMissed>(Loop, Why.tag(),
                                 "loop stays serial: " + explain(Loop, Why) +
                                     "; " + Why.fix());
}

void Remarks::drives(const DebugLoc &Loop, const Refusal &Why) const {
  offloaded(Loop, "host-loop",
            "loop runs on the host and drives the offloaded loops inside it");
  note(Loop, Why.tag(),
       "loop is not offloaded as a whole: " + explain(Loop, Why));
}

void Remarks::lacksTarget(const DebugLoc &Loop, StringRef Target,
                          const Twine &Why) const {
  emit<OptimizationRemarkMissed>(Loop, "missing-target",
                                 "loop has no " + Target + ": " + Why);
}

void Remarks::flushes(const DebugLoc &Call, const Twine &Message) const {
  emit<OptimizationRemarkMissed>(Call, "flushing-call", Message);
}

void Remarks::note(const DebugLoc &Where, StringRef Tag,
                   const Twine &Message) const {
  emit<OptimizationRemarkAnalysis>(Where, Tag, Message);
}

void Remarks::warning(const DebugLoc &Where, const Twine &Message) const {
  F.getContext().diagnose(
      DiagnosticInfoOptimizationFailure(F, inUserCode(Where), Message));
}

void Remarks::error(const DebugLoc &Where, const Twine &Message) const {
  F.getContext().diagnose(
      DiagnosticInfoUnsupported(F, Message, inUserCode(Where)));
}
