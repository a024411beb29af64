//===- Cpu.cpp - Kernels on host threads ----------------------------------===//

#include "Support/Math.h"
#include "Target/Backend.h"
#include "Target/RangeChecks.h"
#include "Target/Targets.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/VFABIDemangler.h"
#include "llvm/TargetParser/Triple.h"
#include "llvm/Transforms/Utils/ModuleUtils.h"

using namespace llvm;
using namespace offload;

/// Lets the vectoriser call glibc's libmvec, which `-lm` links as needed. These
/// functions have been there since glibc 2.22, and are within 4 ULPs.
static void offerVectorForms(CallInst &Call, StringRef Name) {
  Function &Entry = *Call.getFunction();
  Module &M = *Entry.getParent();
  Triple Machine(M.getTargetTriple());
  if (Machine.getArch() != Triple::x86_64 || !Machine.isGNUEnvironment() ||
      !is_contained({"exp", "log", "sin", "cos", "pow"}, Name))
    return;
  SmallVector<StringRef> Features;
  Entry.getFnAttribute("target-features")
      .getValueAsString()
      .split(Features, ',');
  StringRef Scalar = Call.getCalledFunction()->getName();
  std::string Parameters(Call.arg_size(), 'v');
  SmallVector<std::string> Forms;
  // The letters of the vector function ABI, for SSE and for AVX2.
  for (auto [Letter, Bits] : {std::pair('b', 128U), std::pair('d', 256U)}) {
    if (Letter == 'd' && !is_contained(Features, "+avx2"))
      continue;
    unsigned Width = Bits / Call.getType()->getScalarSizeInBits();
    std::string Tail = (Twine(Width) + Parameters + "_" + Scalar).str();
    std::string Symbol = std::string("_ZGV") + Letter + "N" + Tail;
    Type *Wide = FixedVectorType::get(Call.getType(), Width);
    if (!M.getFunction(Symbol)) {
      Function *Form = Function::Create(
          FunctionType::get(Wide, SmallVector<Type *>(Call.arg_size(), Wide),
                            false),
          GlobalValue::ExternalLinkage, Symbol, M);
      Form->setDoesNotAccessMemory();
      Form->setDoesNotThrow();
      appendToCompilerUsed(M, Form);
    }
    Forms.push_back("_ZGV_LLVM_N" + Tail + "(" + Symbol + ")");
  }
  VFABI::setVectorVariantNames(&Call, Forms);
}

void offload::lowerForHost(Function &Entry, const Options &Opts,
                           bool HasChecks) {
  if (HasChecks && Opts.Optimizes)
    Entry.addFnAttr(HoistRangeChecksPass::Wanted);
  for (Instruction &I : make_early_inc_range(instructions(Entry))) {
    auto *Call = dyn_cast<CallInst>(&I);
    std::optional<StringRef> Name =
        Call ? neutralMathName(*Call->getCalledFunction()) : std::nullopt;
    if (!Name)
      continue;
    IRBuilder<> B(Call);
    SmallVector<Value *, 3> Arguments(Call->args());
    bool IsSingle = Arguments[0]->getType()->isFloatTy();
    std::string Symbol = (*Name + (IsSingle ? "f" : "")).str();
    // lround needs libm's round, even if the file has a static one of its own.
    if (GlobalValue *Own = Entry.getParent()->getNamedValue(Symbol);
        Own && Own->hasLocalLinkage())
      Own->setName(Symbol + ".local");
    CallInst *Lowered = callPure(B, Symbol, Call->getType(), Arguments);
    if (!Opts.StrictFp && Opts.Optimizes)
      offerVectorForms(*Lowered, *Name);
    Call->replaceAllUsesWith(Lowered);
    Call->eraseFromParent();
  }
}
