//===- SpirvScan.cpp - Can a SPIR-V module see its work-groups? -----------===//

#include "layer/SpirvScan.h"

#include <algorithm>
#include <cstdint>
#include <cstring>
#include <set>
#include <vector>

namespace {

// Numbers from the SPIR-V specification and its OpenCL instruction set.
constexpr uint32_t Magic = 0x07230203, HeaderWords = 5;
enum Opcode : uint32_t {
  OpExtInst = 12,
  OpCapability = 17,
  OpTypePointer = 32,
  OpDecorate = 71,
  OpControlBarrier = 224,
  OpAtomicLoad = 227,
  OpAtomicXor = 242,
  OpGroupAsyncCopy = 259,
  OpGroupSMax = 271,
  OpAtomicFlagTestAndSet = 318,
  OpAtomicFlagClear = 319,
};
constexpr uint32_t WorkgroupStorage = 4, Printf = 184;
constexpr uint32_t BuiltIn = 11, Volatile = 21, Linkage = 41, Import = 1;

} // namespace

/// Addresses, linkage, kernels, images and the scalar and vector types.
static bool isHarmlessCapability(uint32_t Capability) {
  return std::set<uint32_t>{4, 5, 6, 7, 8, 9, 10, 11, 13, 20, 22, 38, 39}.count(
      Capability);
}

/// The global id, rank, size, offset and linear id.
static bool isHarmlessBuiltIn(uint32_t Kind) {
  return std::set<uint32_t>{28, 30, 31, 33, 34}.count(Kind);
}

static const char *scanInstruction(uint32_t Op, const uint32_t *Operands,
                                   uint32_t Count) {
  if (Op == OpCapability && Count >= 1 && !isHarmlessCapability(Operands[0]))
    return "it needs a capability such as sub-groups";
  if (Op == OpTypePointer && Count >= 2 && Operands[1] == WorkgroupStorage)
    return "it may use local memory";
  if (Op == OpDecorate && Count >= 3 && Operands[1] == BuiltIn &&
      !isHarmlessBuiltIn(Operands[2]))
    return "it may use local or group ids";
  if (Op == OpControlBarrier || (Op >= OpGroupAsyncCopy && Op <= OpGroupSMax))
    return "it may use barriers or group functions";
  if ((Op >= OpAtomicLoad && Op <= OpAtomicXor) ||
      Op == OpAtomicFlagTestAndSet || Op == OpAtomicFlagClear ||
      (Op == OpDecorate && Count >= 2 && Operands[1] == Volatile) ||
      (Op == OpExtInst && Count >= 4 && Operands[3] == Printf))
    return "it may see the order of its threads";
  return nullptr;
}

std::string offload::layer::scanSpirv(const std::string &Module) {
  std::vector<uint32_t> Words(Module.size() / 4);
  if (Words.size() < HeaderWords)
    return "it is not SPIR-V";
  std::memcpy(Words.data(), Module.data(), Words.size() * 4);
  if (Words[0] != Magic)
    return "it is not SPIR-V";

  std::set<uint32_t> BuiltIns, Imports;
  for (size_t At = HeaderWords, Length; At < Words.size(); At += Length) {
    uint32_t Op = Words[At] & 0xffff;
    Length = Words[At] >> 16;
    if (!Length || Length > Words.size() - At)
      return "its SPIR-V is malformed";
    const uint32_t *Operands = Words.data() + At + 1;
    if (const char *Why = scanInstruction(Op, Operands, Length - 1))
      return Why;
    if (Op == OpDecorate && Length >= 4) {
      if (Operands[1] == BuiltIn)
        BuiltIns.insert(Operands[0]);
      if (Operands[1] == Linkage && Operands[Length - 2] == Import)
        Imports.insert(Operands[0]);
    }
  }
  if (!std::includes(BuiltIns.begin(), BuiltIns.end(), Imports.begin(),
                     Imports.end()))
    return "it calls a function from outside its module";
  return "";
}
