//===- Bundle.cpp - Laying out a bundle, and the data in it ---------------===//

#include "Cuda/DeviceCode.h"

using namespace llvm;
using namespace offload;
using namespace offload::cuda;

DataSegment::DataSegment(Module &M) {
  const DataLayout &DL = M.getDataLayout();
  auto IsZero = [](GlobalVariable *V) {
    return V->getInitializer()->isNullValue() ||
           isa<UndefValue>(V->getInitializer());
  };
  // Those with a value come first, so that the zeros need not be stored.
  SmallVector<GlobalVariable *> Variables;
  for (bool Zeros : {false, true})
    for (GlobalVariable &V : M.globals())
      if (V.hasInitializer() && V.getAddressSpace() != 3 && IsZero(&V) == Zeros)
        Variables.push_back(&V);
  for (GlobalVariable *V : Variables) {
    if (!V->hasName())
      V->setName("unnamed");
    // Programs cast arrays to vectors, and a GPU's driver happens to allow it.
    Size = alignTo(Size, std::max(DL.getPreferredAlign(V), Align(16)));
    Offsets[V->getName()] = Size;
    Size += DL.getTypeAllocSize(V->getValueType());
    if (!IsZero(V))
      Initial.resize(Size);
  }
  for (GlobalVariable *V : Variables)
    write(*V->getInitializer(), Offsets[V->getName()], DL);
}

void DataSegment::write(const Constant &C, uint64_t At, const DataLayout &DL) {
  auto WriteBits = [&](const APInt &Bits) {
    StoreIntToMemory(Bits, reinterpret_cast<uint8_t *>(&Initial[At]),
                     divideCeil(Bits.getBitWidth(), 8));
  };
  Type *T = C.getType();
  if (C.isNullValue() || isa<UndefValue>(C))
    return;
  if (auto *Plain = dyn_cast<ConstantDataSequential>(&C)) {
    copy(Plain->getRawDataValues(), &Initial[At]);
  } else if (T->isAggregateType() || T->isVectorTy()) {
    auto *Fields = dyn_cast<StructType>(T);
    for (unsigned I = 0; const Constant *Part = C.getAggregateElement(I); ++I)
      write(*Part,
            At + (Fields ? DL.getStructLayout(Fields)->getElementOffset(I)
                         : I * DL.getTypeAllocSize(Part->getType())),
            DL);
  } else if (auto *Integer = dyn_cast<ConstantInt>(&C)) {
    WriteBits(Integer->getValue());
  } else if (auto *Real = dyn_cast<ConstantFP>(&C)) {
    WriteBits(Real->getValue().bitcastToAPInt());
  } else {
    // An address. That of a function stays null, since nothing can call it.
    APInt Offset(64, 0);
    const Value *Base = &C;
    while (auto *Step = dyn_cast<ConstantExpr>(Base)) {
      if (auto *Index = dyn_cast<GEPOperator>(Step))
        Index->accumulateConstantOffset(DL, Offset);
      else if (!Step->isCast())
        report_fatal_error("an initialiser computes with addresses");
      Base = Step->getOperand(0);
    }
    if (auto *Number = dyn_cast<ConstantInt>(Base)) {
      WriteBits(Offset + Number->getValue().zext(64));
    } else if (isa<GlobalVariable>(Base)) {
      WriteBits(Offset + Offsets.lookup(Base->getName()));
      Relocations.push_back(At);
    }
  }
}

template <typename T> static StringRef bytesOf(const std::vector<T> &Items) {
  return {reinterpret_cast<const char *>(Items.data()),
          Items.size() * sizeof(T)};
}

std::string BundleInfo::serialize() const {
  std::string Out(sizeof(abi::Bundle), '\0');
  auto Add = [&](StringRef Bytes) {
    abi::Slice Added = {Out.size(), Bytes.size()};
    Out += Bytes;
    Out.resize(alignTo(Out.size() + 1, sizeof(abi::Word)));
    return Added;
  };
  std::vector<abi::Kernel> KernelRecords;
  for (const KernelInfo &K : Kernels)
    KernelRecords.push_back(
        {Add(K.Name), Add(K.Entry), Add(K.Title), Add(K.File), K.Line,
         K.MaxThreads, Add(K.Spirv), Add(K.NvidiaSpirv), Add(K.Refusal),
         Add(bytesOf(K.Parameters)), K.SharedBytes, K.PrivateBytes, K.Flags});
  std::vector<abi::Variable> VariableRecords;
  for (const VariableInfo &V : Variables)
    VariableRecords.push_back(
        {Add(V.Name), Add(V.Entry), Data.Offsets.lookup(V.Entry), V.Size});
  abi::Bundle Head = {abi::BundleVersion,
                      Add(Ptx),
                      Add(bytesOf(KernelRecords)),
                      Add(bytesOf(VariableRecords)),
                      Add(Data.Initial),
                      Data.Size,
                      Add(bytesOf(Data.Relocations))};
  std::memcpy(Out.data(), &Head, sizeof Head);
  return Out;
}
