//===- Assembly.cpp - Functions that are written as LLVM assembly ---------===//

#include "Support/Assembly.h"
#include "llvm/AsmParser/Parser.h"
#include "llvm/Support/SourceMgr.h"

using namespace llvm;
using namespace offload;

Function *offload::defineFromAssembly(Module &Into, StringRef Text) {
  // The parser needs names, which clang usually has LLVM discard.
  LLVMContext &C = Into.getContext();
  bool Discards = C.shouldDiscardValueNames();
  C.setDiscardValueNames(false);
  SMDiagnostic Problem;
  std::unique_ptr<Module> Parsed = parseAssemblyString(Text, Problem, C);
  if (!Parsed)
    report_fatal_error("offload: bad assembly: " + Problem.getMessage());

  Function *Defined = nullptr;
  for (Function &F : *Parsed)
    if (F.isDeclaration())
      F.replaceAllUsesWith(Into.getOrInsertFunction(F.getName(),
                                                    F.getFunctionType(),
                                                    F.getAttributes())
                               .getCallee());
    else
      Defined = &F;
  assert(Defined && "the text defines no function");
  Defined->removeFromParent();
  Into.getFunctionList().push_back(Defined);
  Defined->setLinkage(GlobalValue::InternalLinkage);
  C.setDiscardValueNames(Discards);
  return Defined;
}
