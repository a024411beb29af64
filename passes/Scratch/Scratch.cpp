//===- Scratch.cpp - A copy of one loop nest, free to rewrite -------------===//

#include "Scratch/Scratch.h"
#include "Support/Refusal.h"
#include "llvm/ADT/PostOrderIterator.h"
#include "llvm/Analysis/CFG.h"

using namespace llvm;
using namespace offload;

Scratch::~Scratch() {
  discard();
  for (Function *Helper : reverse(Helpers))
    if (Helper->use_empty())
      Helper->eraseFromParent();
}

Function *Scratch::createHelper(FunctionType *Type, const Twine &Name) {
  Function *Helper = Function::Create(Type, GlobalValue::InternalLinkage, Name,
                                      function().getParent());
  for (StringRef Kind : {"target-cpu", "target-features", "tune-cpu"})
    if (function().hasFnAttribute(Kind))
      Helper->addFnAttr(function().getFnAttribute(Kind));
  return Helpers.emplace_back(Helper);
}

/// Says why the copy is no longer one loop.
static Error explainLostLoop(const Scratch &U) {
  // Without the paths that print, a loop may have no body left, or no end.
  if (!U.Speculated.OutputFunction.empty())
    return refuse(Reason::InputOutput, nullptr, U.Speculated.OutputFunction);
  // LLVM moves a test in front of the loop if no iteration changes it.
  bool Repeats = any_of(U.Loops, [&](const Loop *L) {
    return L->getLoopID() ? L->getStartLoc() == U.Origin.Location
                          : U.Loops.getTopLevelLoops().size() == 1;
  });
  return refuse(Repeats ? Reason::UnknownTripCount : Reason::TooFewIterations);
}

Error Scratch::simplify() {
  Function &Copy = function();
  Evolution.reset();
  S.Passes.simplify(Copy);
  S.Passes.lowerSwitches(Copy);
  S.Passes.normalizeLoops(Copy);
  refresh();
  if (Loops.getTopLevelLoops().size() != 1 ||
      root().getLoopPreheader() != &prologue())
    return explainLostLoop(*this);
  ReversePostOrderTraversal<Function *> Order(&Copy);
  if (containsIrreducibleCFG<BasicBlock *>(Order, Loops))
    return refuse(Reason::IrregularControlFlow);
  return Error::success();
}

Value *Scratch::inCaller(Value *V) const {
  auto *Input = dyn_cast<Argument>(V);
  return Input && Input->getArgNo() > ResultsArgument
             ? Origin.LiveIns[Input->getArgNo() - ResultsArgument - 1]
             : V;
}
