//===- Remarks.cpp - Everything that the plugin tells the user ------------===//

#include "Support/Remarks.h"
#include "Support/Source.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DiagnosticInfo.h"
#include "llvm/IR/Function.h"

using namespace llvm;
using namespace offload;

void Remarks::whenShown(std::function<void()> Show) const {
  if (Held)
    Held->push_back(std::move(Show));
  else
    Show();
}

template <class Remark>
void Remarks::emit(const DebugLoc &Where, StringRef Tag,
                   const Twine &Message) const {
  whenShown([&In = F, Where, Tag = Tag.str(), Text = Message.str()] {
    Remark R("offload", Tag, inUserCode(Where), &In.getEntryBlock());
    In.getContext().diagnose(R << Text);
  });
}

DebugLoc offload::causeOf(const DebugLoc &Loop, const Refusal &Why) {
  DebugLoc Cause = inUserCode(Why.Where), Start = inUserCode(Loop);
  bool IsElsewhere = Cause && Start && Cause.getLine() &&
                     (Cause.getLine() != Start.getLine() ||
                      Cause->getFilename() != Start->getFilename());
  return IsElsewhere ? Cause : DebugLoc();
}

/// A pass cannot give clang a note, so this is a remark that reads like one.
template <class Remark>
void Remarks::pointAtCause(const DebugLoc &Loop, const Refusal &Why) const {
  if (DebugLoc Cause = causeOf(Loop, Why)) {
    auto [File, Line] = sourceLine(Loop, F);
    emit<Remark>(Cause, "cause",
                 "note: this is what keeps the loop at " + File + ":" +
                     Twine(Line) + " serial");
  }
}

void Remarks::offloaded(const DebugLoc &Loop, StringRef Tag,
                        const Twine &Message) const {
  emit<OptimizationRemark>(Loop, Tag, Message);
}

void Remarks::refused(const DebugLoc &Loop, const Refusal &Why,
                      const Twine &Lead) const {
  missed(Loop, Why.tag(), Lead + Why.message() + "; " + Why.fix());
  pointAtCause<OptimizationRemarkMissed>(Loop, Why);
}

void Remarks::drives(const DebugLoc &Loop, const Refusal &Why) const {
  offloaded(Loop, "host-loop",
            "loop runs on the host and drives the offloaded loops inside it");
  note(Loop, Why.tag(), "loop is not offloaded as a whole: " + Why.message());
  pointAtCause<OptimizationRemarkAnalysis>(Loop, Why);
}

void Remarks::missed(const DebugLoc &Where, StringRef Tag,
                     const Twine &Message) const {
  emit<OptimizationRemarkMissed>(Where, Tag, Message);
}

void Remarks::lacksTarget(const DebugLoc &Loop, StringRef Target,
                          const Twine &Why) const {
  emit<OptimizationRemarkMissed>(Loop, "missing-target",
                                 "loop has no " + Target + ": " + Why);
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
