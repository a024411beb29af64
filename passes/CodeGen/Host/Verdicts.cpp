//===- Verdicts.cpp - What the user hears of a refused loop ---------------===//

#include "CodeGen/Host/Verdicts.h"
#include "Support/Source.h"
#include "Support/Variables.h"

using namespace llvm;
using namespace offload;

/// Whether the fix would have to be made in the loop or at the culprit, and
/// neither is the user's.
static bool isBeyondUser(const DebugLoc &Loop, const Refusal &Why) {
  if (!isInLibrary(Loop) ||
      is_contained({Reason::StrictOrder, Reason::StrictFusion,
                    Reason::FpEnvironment, Reason::UnsupportedType,
                    Reason::RandomNumbers, Reason::Instrumented,
                    Reason::NoTarget},
                   Why.Why))
    return false;
  return is_contained({Reason::PossibleDependence, Reason::CarriedScalar},
                      Why.Why) ||
         !Why.Where || isInLibrary(Why.Where);
}

Verdict::Verdict(Loop &L, Refusal Given, Stepping Steps)
    : Where(L.getStartLoc()), Own(Given), Why(std::move(Given)) {
  for (const Loop *Inner : L.getLoopsInPreorder())
    Weight.first =
        std::max(Weight.first, Inner->getLoopDepth() - L.getLoopDepth() + 1);
  for (BasicBlock *Block : L.blocks())
    Weight.second += Block->size();
  for (PHINode &Phi : L.getHeader()->phis())
    append_range(Carried, variablesHolding(Phi, {}));

  RunsInOrder = Steps.UpdatesArrays || Why.Why == Reason::SerialPieces ||
                (Steps.FeedsBack && Why.Why != Reason::CarriedScalar) ||
                (!Steps.Advances && Why.Why == Reason::UnknownTripCount);
  // A long loop over planes may only seem to update its work arrays.
  if (Why.Why == Reason::TooComplex && Steps.Advances)
    RunsInOrder = false;
  // These count as output, since a rare one may be skipped just as well.
  if (Why.Why == Reason::InputOutput &&
      is_contained({"sprintf", "snprintf"}, StringRef(Why.Subject)))
    Why.Why = Reason::LibraryCall;
  if (isBeyondUser(Where, Why))
    Why = Refusal(Reason::LibraryLoop, {}, libraryCallName(Where));
}

void Verdict::conclude(Fate &Inside) {
  HasUnits = Inside.HasUnit;
  Inside.HasSerial |= !HasUnits;
  std::shared_ptr<const SerialCause> Inner = Inside.Cause;
  DebugLoc Culprit = Where;
  if (Inner) {
    Weight.first = std::max(Weight.first, Inner->Weight.first + 1);
    bool IsHopeless =
        RunsInOrder ||
        (!HasUnits && (Why.Why == Reason::Dependence ||
                       (Inner->Why.Why == Reason::CarriedScalar &&
                        is_contained(Carried, Inner->Why.Subject))));
    BlamesInnerLoop = IsHopeless && Inner->Why.message() != Why.message() &&
                      Why.Why != Reason::LibraryLoop;
  }
  if (BlamesInnerLoop && Inner->Why.Why == Reason::LibraryLoop) {
    // To the user that loop is a call.
    Why = Refusal(Reason::LibraryCall, Inner->Loop, Inner->Why.Subject);
    BlamesInnerLoop = false;
  } else if (BlamesInnerLoop) {
    Why = Inner->Why;
    Culprit = Inner->Loop;
  }
  // Output is found first, but the work is more likely behind the call.
  if (Why.Why == Reason::InputOutput && Inside.Unseen) {
    Why = *Inside.Unseen;
    Culprit = Where;
    BlamesInnerLoop = false;
  }
  Inside.Cause =
      std::make_shared<SerialCause>(SerialCause{Why, Culprit, Weight});
  if (BlamesInnerLoop)
    Why.Where = Culprit;
}

const DILocation *Verdict::libraryCall() const {
  return Why.Why == Reason::LibraryLoop && !BlamesInnerLoop
             ? inUserCode(Where).get()
             : nullptr;
}

std::string Verdict::lead() const {
  return BlamesInnerLoop
             ? "it runs in order, and a loop inside it is serial too: "
             : "";
}

Constant *Verdict::describe(HostFunction &H) const {
  if (HasUnits && libraryCall())
    return nullptr;
  Runtime &RT = H.RT;
  DebugLoc Cause = causeOf(Where, Why);
  abi::Word Kind = !HasUnits     ? abi::RefusedLoop::IsSerial
                   : RunsInOrder ? abi::RefusedLoop::IsTimeLoop
                                 : abi::RefusedLoop::HasUnits;
  return RT.record({RT.site(Where, H.F, Why.tag()), RT.word(Kind),
                    RT.text(lead() + Why.message()), RT.text(Why.fix()),
                    Cause ? RT.site(Cause, H.F) : RT.null()});
}

void Verdict::tell(const Remarks &Tell) const {
  if (!HasUnits)
    Tell.refused(Where, Why, "loop stays serial: " + lead());
  else if (libraryCall())
    return;
  else if (RunsInOrder)
    Tell.drives(Where, Own);
  else
    Tell.refused(Where, Why,
                 "loop stays serial, and only the loops inside it are "
                 "offloaded: ");
}

void offload::explainIdleRegion(const Instruction &Enter, const Fate &Inside,
                                const Options &Opts, const Remarks &Tell) {
  std::string Why;
  if (Inside.Cause) {
    auto [File, Line] = sourceLine(Inside.Cause->Loop, *Enter.getFunction());
    Why = (Line ? "the loop at " + File + ":" + std::to_string(Line)
                : "its largest loop") +
          " stays serial: " + Inside.Cause->Why.message();
  } else if (Inside.KeepsTeam) {
    Why = "its parallel region stays with OpenMP's threads, since that has a "
          "call into another file, tasks, locks, a critical section or a loop "
          "that stays serial";
  } else if (Inside.Unseen) {
    Why = "it has no loop of its own, and the compiler cannot see into " +
          Inside.Unseen->Subject +
          (Opts.IsLinking ? "; if that is your own function, compile its file "
                            "with -flto too"
                          : "; if that is your own function, compile and link "
                            "with -flto");
  } else {
    Why = "it reaches no whole loop that computes anything, outside libraries";
  }
  Tell.warning(
      Enter.getDebugLoc(),
      "nothing in this region could be offloaded: " + Why +
          (Inside.Cause ? "; -Rpass-missed=offload says what to change" : ""));
  Tell.missed(Enter.getDebugLoc(), "idle-region",
              "region offloads nothing: " + Why);
}
