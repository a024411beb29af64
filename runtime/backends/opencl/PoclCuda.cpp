//===- PoclCuda.cpp - SPIR-V for PoCL's CUDA driver -----------------------===//

#include "backends/opencl/PoclCuda.h"

#include <cstdint>
#include <cstring>
#include <map>
#include <vector>

namespace offload::rt::cl {

namespace {

using Words = std::vector<uint32_t>;

// Numbers from the SPIR-V specification.
enum Opcode : uint32_t {
  OpCapability = 17,
  OpTypeVoid = 19,
  OpTypeInt = 21,
  OpTypePointer = 32,
  OpTypeFunction = 33,
  OpFunction = 54,
  OpFunctionParameter = 55,
  OpFunctionEnd = 56,
  OpFunctionCall = 57,
  OpDecorate = 71,
  OpMemoryBarrier = 225,
  OpAtomicCompareExchange = 230,
  OpAtomicUMax = 239,
};
constexpr uint32_t HeaderWords = 5, IdBound = 3, LinkageCapability = 5,
                   LinkageAttributes = 41, ImportLinkage = 1,
                   WorkgroupStorage = 4;

struct AtomicFunction {
  const char *Name;
  bool IsSigned = false;
};

class SpirvAdapter {
public:
  explicit SpirvAdapter(Words Module) : Module(std::move(Module)) {}
  Words run();

private:
  static void emit(Words &To, uint32_t Op, const Words &Operands) {
    To.push_back(uint32_t(Operands.size() + 1) << 16 | Op);
    To.insert(To.end(), Operands.begin(), Operands.end());
  }
  uint32_t newId() { return Module[IdBound]++; }
  uint32_t import(const std::string &Name, const Words &Signature);
  void note(uint32_t Op, const Words &Operands);
  bool replace(uint32_t Op, const Words &Operands);

  Words Module;
  /// The sections of the result.
  Words Head, Types, Declarations, Functions;
  uint32_t Void = 0;
  std::map<uint32_t, uint32_t> IntegerWidths, StorageClasses, TypesOfPointers;
  std::map<Words, uint32_t> FunctionTypes;
  std::map<std::string, uint32_t> Imported;
};

} // namespace

/// \p Signature has the result's type, and then those of the parameters.
uint32_t SpirvAdapter::import(const std::string &Name, const Words &Signature) {
  uint32_t &Id = Imported[Name];
  if (Id)
    return Id;
  Id = newId();
  uint32_t &Type = FunctionTypes[Signature];
  if (!Type) {
    Words Operands = Signature;
    Operands.insert(Operands.begin(), Type = newId());
    emit(Types, OpTypeFunction, Operands);
  }
  Words Linkage = {Id, LinkageAttributes};
  Linkage.resize(2 + Name.size() / 4 + 1);
  std::memcpy(&Linkage[2], Name.data(), Name.size());
  Linkage.push_back(ImportLinkage);
  emit(Head, OpDecorate, Linkage);
  emit(Declarations, OpFunction, {Signature[0], Id, 0, Type});
  for (size_t I = 1; I < Signature.size(); ++I)
    emit(Declarations, OpFunctionParameter, {Signature[I], newId()});
  emit(Declarations, OpFunctionEnd, {});
  return Id;
}

void SpirvAdapter::note(uint32_t Op, const Words &Operands) {
  if (Op == OpTypeVoid && !Operands.empty())
    Void = Operands[0];
  else if (Operands.size() < 2)
    return;
  else if (Op == OpTypeInt)
    IntegerWidths[Operands[0]] = Operands[1];
  else if (Op == OpTypePointer)
    StorageClasses[Operands[0]] = Operands[1];
  else if (Op == OpTypeFunction)
    FunctionTypes[Words(Operands.begin() + 1, Operands.end())] = Operands[0];
  // Whatever has a result starts with its type and its name.
  else if (StorageClasses.count(Operands[0]))
    TypesOfPointers[Operands[1]] = Operands[0];
}

bool SpirvAdapter::replace(uint32_t Op, const Words &Operands) {
  if (Op == OpMemoryBarrier) {
    emit(Functions, OpFunctionCall,
         {Void, newId(), import("llvm.nvvm.membar.gl", {Void})});
    return true;
  }
  static const auto &Atomics = *new std::map<uint32_t, AtomicFunction>{
      {229, {"xchg"}},      {OpAtomicCompareExchange, {"cmpxchg"}},
      {234, {"add"}},       {235, {"sub"}},
      {236, {"min", true}}, {237, {"min"}},
      {238, {"max", true}}, {OpAtomicUMax, {"fetch_max"}},
      {240, {"and"}},       {241, {"or"}},
      {242, {"xor"}}};
  auto Found = Atomics.find(Op);
  if (Found == Atomics.end() || Operands.size() < 6)
    return false;
  // The values come last. To compare and exchange, the new one is the first.
  uint32_t Type = Operands[0], Pointer = Operands[2];
  Words Values = {Operands.back()};
  if (Op == OpAtomicCompareExchange)
    Values.push_back(Operands.end()[-2]);

  Words Signature = {Type, TypesOfPointers[Pointer]};
  Signature.resize(2 + Values.size(), Type);
  std::string Name = std::string("_cl_atomic_") + Found->second.Name;
  bool IsShared = StorageClasses[Signature[1]] == WorkgroupStorage;
  char Mangled =
      (IntegerWidths[Type] == 64 ? "ml" : "ji")[Found->second.IsSigned];
  // The library's plain atomic_max compares as signed whatever the type.
  Name = "_Z" + std::to_string(Name.size()) + Name +
         (IsShared ? "PU3AS3V" : "PU3AS1V") +
         (Op == OpAtomicUMax ? "U7_Atomic" : "") +
         std::string(1 + Values.size(), Mangled);
  Values.insert(Values.begin(),
                {Type, Operands[1], import(Name, Signature), Pointer});
  emit(Functions, OpFunctionCall, Values);
  return true;
}

Words SpirvAdapter::run() {
  emit(Head, OpCapability, {LinkageCapability});
  Words *Section = &Head;
  for (size_t At = HeaderWords, Count; At < Module.size(); At += Count) {
    uint32_t Op = Module[At] & 0xffff;
    Count = Module[At] >> 16;
    if (!Count || Count > Module.size() - At)
      return {};
    Words Operands(&Module[At] + 1, &Module[At] + Count);
    if (Op == OpFunction)
      Section = &Functions;
    else if (Section == &Head && Op >= OpTypeVoid && Op <= OpTypeFunction)
      Section = &Types;
    note(Op, Operands);
    if (!replace(Op, Operands))
      emit(*Section, Op, Operands);
  }
  Module.resize(HeaderWords);
  for (const Words *Part : {&Head, &Types, &Declarations, &Functions})
    Module.insert(Module.end(), Part->begin(), Part->end());
  return Module;
}

std::string adaptToPoclCuda(std::string_view Spirv) {
  Words Module(Spirv.size() / sizeof(uint32_t));
  if (Module.size() < HeaderWords)
    return std::string(Spirv);
  std::memcpy(Module.data(), Spirv.data(), Module.size() * sizeof(uint32_t));
  Module = SpirvAdapter(std::move(Module)).run();
  // The driver may say what is wrong with a module that could not be read.
  if (Module.empty())
    return std::string(Spirv);
  return {reinterpret_cast<const char *>(Module.data()),
          Module.size() * sizeof(uint32_t)};
}

} // namespace offload::rt::cl
