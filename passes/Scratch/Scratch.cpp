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

Error Scratch::simplify() {
  Function &Copy = function();
  Evolution.reset();
  S.Passes.simplify(Copy);
  S.Passes.lowerSwitches(Copy);
  S.Passes.normalizeLoops(Copy);
  refresh();
  if (Loops.getTopLevelLoops().size() != 1 ||
      root().getLoopPreheader() != &prologue())
    return refuse(Reason::TooFewIterations);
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
