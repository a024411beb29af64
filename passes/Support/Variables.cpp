//===- Variables.cpp - The names of local variables, without -g -----------===//

#include "Support/Variables.h"
#include "Support/Source.h"
#include "Support/SourceText.h"
#include "llvm/BinaryFormat/Dwarf.h"
#include "llvm/IR/DebugInfoMetadata.h"
#include "llvm/IR/DebugProgramInstruction.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"
#include <map>

using namespace llvm;
using namespace offload;

/// The name of the type that marks a variable as one of ours.
static constexpr StringLiteral DeclaredType = "offload.variable";

/// Whether clang puts the instruction where the source names the slot.
static bool mentions(const Instruction &I, const AllocaInst &Slot) {
  if (const auto *Call = dyn_cast<CallBase>(&I))
    return Call->arg_size() && Call->getArgOperand(0) == &Slot &&
           !Call->hasStructRetAttr() &&
           Call->getCalledOperand()->getName().starts_with("_ZN");
  return isa<LoadInst, GetElementPtrInst>(I);
}

/// Macros and implicit code put some uses at other names, so most votes win.
static std::string nameOfSlot(const AllocaInst &Slot) {
  constexpr unsigned EnoughVotes = 3;
  std::map<std::string, unsigned> Votes;
  std::string Best;
  for (const User *Use : Slot.users()) {
    const auto &I = cast<Instruction>(*Use);
    if (!I.getDebugLoc() || I.getDebugLoc().getInlinedAt() ||
        !mentions(I, Slot))
      continue;
    std::string Name = variableAt(*I.getDebugLoc());
    if (!Name.empty() && ++Votes[Name] > Votes[Best])
      Best = Name;
    if (Votes[Best] == EnoughVotes)
      break;
  }
  return Best;
}

void offload::declareVariables(Function &F) {
  DISubprogram *Scope = F.getSubprogram();
  if (!Scope || !Scope->getUnit() || isFortran(Scope) ||
      Scope->getUnit()->getEmissionKind() == DICompileUnit::FullDebug)
    return;
  LLVMContext &C = F.getContext();
  DILocation *Start = DILocation::get(C, Scope->getLine(), 0, Scope);
  if (isInLibrary(Start))
    return;
  for (Instruction &I : instructions(F)) {
    auto *Slot = dyn_cast<AllocaInst>(&I);
    if (!Slot || Slot->isUsedByMetadata())
      continue;
    std::string Name = nameOfSlot(*Slot);
    uint64_t Bits =
        F.getDataLayout().getTypeAllocSizeInBits(Slot->getAllocatedType());
    if (Name.empty() || !Bits)
      continue;
    auto *Variable = DILocalVariable::getDistinct(
        C, Scope, Name, Scope->getFile(), Scope->getLine(),
        DIBasicType::get(C, dwarf::DW_TAG_base_type, DeclaredType, Bits),
        /*Arg=*/0, DINode::FlagZero, /*AlignInBits=*/0, DINodeArray());
    Slot->getParent()->insertDbgRecordBefore(
        DbgVariableRecord::createDVRDeclare(Slot, Variable,
                                            DIExpression::get(C, {}), Start),
        std::next(Slot->getIterator()));
  }
}

void offload::dropDeclaredVariables(Module &M) {
  for (Function &F : M) {
    if (F.hasOptNone())
      continue;
    for (Instruction &I : instructions(F))
      for (DbgVariableRecord &Record :
           make_early_inc_range(filterDbgVars(I.getDbgRecordRange())))
        if (DIType *Type = Record.getVariable()->getType();
            Type && Type->getName() == DeclaredType)
          Record.eraseFromParent();
  }
}

SmallVector<std::string, 2> offload::variablesHolding(Value &V,
                                                      const DebugLoc &At) {
  auto *Local = isa<Constant>(V) ? nullptr : LocalAsMetadata::getIfExists(&V);
  if (!Local)
    return {};
  SmallVector<DbgVariableRecord *> Records =
      Local->getAllDbgVariableRecordUsers();
  if (auto *Phi = dyn_cast<PHINode>(&V))
    for (DbgVariableRecord &Own : reverse(filterDbgVars(
             Phi->getParent()->getFirstNonPHIIt()->getDbgRecordRange())))
      if (is_contained(Records, &Own))
        Records.insert(Records.begin(), &Own);

  SmallVector<std::string, 2> Names;
  for (DbgVariableRecord *Record : Records) {
    const DILocalVariable &Variable = *Record->getVariable();
    DebugLoc Where = Record->getDebugLoc();
    // An expression stands for a value that was computed from this one.
    if (!Record->getExpression()->isComplex() && !Variable.isArtificial() &&
        !Variable.getName().empty() && !isInLibrary(Where) &&
        (!At || inSameCall(*Where, *At)))
      Names.push_back(Variable.getName().str());
  }
  return Names;
}
