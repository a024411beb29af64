//===- Runtime.cpp - Calls and records of the runtime's ABI ---------------===//

#include "CodeGen/Host/Runtime.h"
#include "Support/Source.h"
#include "llvm/IR/Module.h"

using namespace llvm;
using namespace offload;

CallInst *Runtime::call(IRBuilderBase &B, StringRef Name,
                        ArrayRef<Value *> Arguments, Type *Result) {
  SmallVector<Value *, 6> Words;
  SmallVector<Type *, 6> Types;
  for (Value *V : Arguments) {
    Words.push_back(V->getType()->isPointerTy()
                        ? V
                        : B.CreateZExtOrTrunc(V, B.getInt64Ty()));
    Types.push_back(Words.back()->getType());
  }
  CallInst *Call = B.CreateCall(
      M.getOrInsertFunction(
          ("__offload_" + Name).str(),
          FunctionType::get(Result ? Result : B.getVoidTy(), Types, false)),
      Words);
  Call->setDoesNotThrow();
  return Call;
}

Constant *Runtime::word(abi::Word Number) {
  return ConstantInt::get(Type::getInt64Ty(M.getContext()), Number);
}

Constant *Runtime::null() {
  return ConstantPointerNull::get(PointerType::getUnqual(M.getContext()));
}

static GlobalVariable *define(Module &M, Constant *Contents, bool Writable) {
  auto *Result =
      new GlobalVariable(M, Contents->getType(), !Writable,
                         GlobalValue::PrivateLinkage, Contents, "offload.data");
  Result->setAlignment(Align(8));
  GlobalValue::SanitizerMetadata Unchecked;
  Unchecked.NoAddress = Unchecked.NoHWAddress = true;
  Result->setSanitizerMetadata(Unchecked);
  return Result;
}

Constant *Runtime::text(StringRef Text) {
  Constant *&Known = Texts[Text];
  if (!Known)
    Known =
        define(M, ConstantDataArray::getString(M.getContext(), Text), false);
  return Known;
}

GlobalVariable *Runtime::record(ArrayRef<Constant *> Fields, bool Writable) {
  return define(M, ConstantStruct::getAnon(M.getContext(), Fields), Writable);
}

Constant *Runtime::site(const DebugLoc &Where, const Function &F,
                        StringRef Reason) {
  auto [File, Line] = sourceLine(Where, F);
  Constant *&Known = Sites[{File, Line, Reason.str()}];
  if (!Known)
    Known = record({text(File), word(Line),
                    Reason.empty() ? null() : text(Reason), null()},
                   /*Writable=*/true);
  return Known;
}

Value *offload::storeWords(IRBuilderBase &B, ArrayRef<Value *> Words) {
  BasicBlock &Entry = B.GetInsertBlock()->getParent()->getEntryBlock();
  Value *Array =
      IRBuilder<>(&Entry, Entry.begin())
          .CreateAlloca(ArrayType::get(B.getInt64Ty(), Words.size()));
  for (auto [Index, Word] : enumerate(Words))
    B.CreateStore(Word, B.CreateConstGEP1_64(B.getInt64Ty(), Array, Index));
  return Array;
}
