//===- Versions.cpp - Functions that run inside their caller's region -----===//

#include "Region/Versions.h"
#include "Region/Markers.h"
#include "Support/Compat.h"
#include "Support/Source.h"
#include "llvm/ADT/SetVector.h"
#include "llvm/Analysis/ValueTracking.h"
#include "llvm/IR/IRBuilder.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/Module.h"
#include "llvm/Transforms/Utils/Cloning.h"

using namespace llvm;
using namespace offload;

static constexpr StringLiteral VersionAttribute = "offload-version";

/// Frees what alloca() and arrays of variable length took, where the coherence
/// calls can see it.
static void restoreStackOnReturn(Function &F) {
  if (none_of(instructions(F), [](Instruction &I) {
        return isa<AllocaInst>(I) && !cast<AllocaInst>(I).isStaticAlloca();
      }))
    return;
  IRBuilder<> B(&F.getEntryBlock(),
                F.getEntryBlock().getFirstNonPHIOrDbgOrAlloca());
  Value *Top = B.CreateStackSave();
  for (BasicBlock &Block : F)
    if (isa<ReturnInst>(Block.getTerminator()))
      IRBuilder<>(Block.getTerminator()).CreateStackRestore(Top);
}

Function *offload::createVersion(Function &Body) {
  SmallVector<Type *> Parameters(Body.getFunctionType()->params());
  Parameters.append(2, PointerType::getUnqual(Body.getContext()));
  Function *Version = Function::Create(
      FunctionType::get(Body.getReturnType(), Parameters, false),
      GlobalValue::InternalLinkage, sourceSymbol(Body) + ".version",
      Body.getParent());
  ValueToValueMapTy Map;
  for (auto [Old, New] : zip(Body.args(), Version->args())) {
    New.setName(Old.getName());
    Map[&Old] = &New;
  }
  SmallVector<ReturnInst *> Returns;
  CloneFunctionInto(Version, &Body, Map, CloneFunctionChangeType::GlobalChanges,
                    Returns);
  Version->setLinkage(GlobalValue::InternalLinkage);
  Version->addFnAttr(VersionAttribute);
  // The runtime keeps addresses, and touches memory that the function did not.
  for (Attribute::AttrKind Kind :
       {Attribute::Memory, Attribute::NoSync, Attribute::NoFree,
        Attribute::NoCallback, Attribute::Speculatable,
        Attribute::AlwaysInline})
    Version->removeFnAttr(Kind);
  for (Argument &Parameter : Version->args())
    dropPointerPromises(Parameter);
  restoreStackOnReturn(*Version);
  surroundWithMarkers(*Version);
  return Version;
}

bool offload::isVersion(const Function &F) {
  return F.hasFnAttribute(VersionAttribute);
}

Argument *offload::frameOf(Function &Version) {
  assert(isVersion(Version));
  return Version.getArg(Version.arg_size() - 2);
}

Argument *offload::outerPaceOf(Function &Version) {
  assert(isVersion(Version));
  return Version.getArg(Version.arg_size() - 1);
}

static bool isVirtualTable(const Value &V) {
  return isa<GlobalVariable>(V) && V.getName().starts_with("_ZTV");
}

/// For a call of the form `(*object)[slot](object, ...)`, the slot.
static std::optional<int64_t> virtualSlot(CallBase &Call) {
  auto *Entry = dyn_cast<LoadInst>(Call.getCalledOperand());
  if (!Entry)
    return std::nullopt;
  const DataLayout &Layout = Call.getDataLayout();
  int64_t Offset = 0;
  auto *Table = dyn_cast<LoadInst>(GetPointerBaseWithConstantOffset(
      Entry->getPointerOperand(), Offset, Layout));
  if (!Table || Offset < 0 ||
      !is_contained(Call.args(), Table->getPointerOperand()))
    return std::nullopt;
  return Offset / Layout.getPointerSize();
}

/// Each part of a class's table has some offsets and the type's description,
/// and then the functions.
static void addOverriders(Module &M, int64_t Slot,
                          SetVector<Function *> &Found) {
  for (GlobalVariable &Class : M.globals()) {
    if (!isVirtualTable(Class) || !Class.hasInitializer())
      continue;
    for (Value *Part : Class.getInitializer()->operands()) {
      auto *Entries = dyn_cast<ConstantArray>(Part);
      if (!Entries)
        continue;
      auto *First = find_if(Entries->operands(),
                            [](Value *V) { return isa<Function>(V); });
      if (Slot < Entries->op_end() - First)
        if (auto *F =
                dyn_cast<Function>(First[Slot]->stripPointerCastsAndAliases()))
          Found.insert(F);
    }
  }
}

/// Whether the program may put the value's address in a function pointer.
static bool isUsedAsPointer(const Value &V) {
  return any_of(V.uses(), [](const Use &U) {
    const User *By = U.getUser();
    if (const auto *Call = dyn_cast<CallBase>(By))
      return !Call->isCallee(&U) &&
             !Call->getCalledOperand()->getName().starts_with("__");
    if (const auto *Global = dyn_cast<GlobalVariable>(By))
      return !isVirtualTable(*Global) && !Global->hasAppendingLinkage() &&
             Global->getSection() != "llvm.metadata";
    return isa<Instruction>(By) ? !isa<CmpInst>(By)
                                : !isa<GlobalValue>(By) && isUsedAsPointer(*By);
  });
}

SmallVector<Function *> offload::likelyCallees(CallBase &Call) {
  assert(Call.isIndirectCall());
  Module &M = *Call.getModule();
  SetVector<Function *> Found;
  if (std::optional<int64_t> Slot = virtualSlot(Call))
    addOverriders(M, *Slot, Found);
  for (Function &F : M)
    if (F.getFunctionType() == Call.getFunctionType() && isUsedAsPointer(F))
      Found.insert(&F);
  return to_vector(make_filter_range(Found, [&](Function *F) {
    return !F->isDeclaration() &&
           F->getFunctionType() == Call.getFunctionType() &&
           F->getCallingConv() == Call.getCallingConv();
  }));
}
