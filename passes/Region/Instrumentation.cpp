//===- Instrumentation.cpp - Tools that must see every step ---------------===//

#include "Region/Instrumentation.h"
#include "llvm/IR/InstIterator.h"
#include "llvm/IR/IntrinsicInst.h"
#include "llvm/IR/Module.h"

using namespace llvm;

bool offload::canCallRuntime(const Function &F) {
  return !F.hasFnAttribute(Attribute::SanitizeMemory);
}

StringRef offload::watchingTool(const Function &F) {
  if (!canCallRuntime(F))
    return "MemorySanitizer";
  // clang names the data files here, and a later pass adds the counters.
  if (F.getParent()->getNamedMetadata("llvm.gcov") &&
      !F.hasFnAttribute(Attribute::NoProfile))
    return "coverage";
  if (any_of(instructions(F), IsaPred<InstrProfInstBase>))
    return "profiling or coverage";
  return "";
}

bool offload::isSanitizedLater(const Function &F) {
  return F.hasFnAttribute(Attribute::SanitizeAddress) ||
         F.hasFnAttribute(Attribute::SanitizeHWAddress) ||
         F.hasFnAttribute(Attribute::SanitizeThread);
}
