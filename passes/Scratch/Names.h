//===- Names.h - What the user calls a scratch copy's values --------------===//
//
// For remarks and for the runtime's messages. A name is empty if neither debug
// information nor the source file gives one.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_SCRATCH_NAMES_H
#define OFFLOAD_PASSES_SCRATCH_NAMES_H

#include "Scratch/Scratch.h"

namespace offload {

class ResultCall;

/// The array at Base, which these loads and stores use.
std::string arrayName(llvm::Value *Base,
                      llvm::ArrayRef<llvm::Instruction *> Accesses,
                      const Scratch &U);

/// The variable that the result is stored to.
std::string resultName(const ResultCall &Result, const Scratch &U);

/// The variable in memory that the assignment at Where writes.
std::string assignedName(llvm::Value *Address, const llvm::DebugLoc &Where,
                         const Scratch &U);

/// The variable that a phi of the outermost loop carries. Nothing if a
/// transform made the phi.
std::optional<std::string> carriedName(const llvm::PHINode &Phi,
                                       const Scratch &U);

} // namespace offload

#endif // OFFLOAD_PASSES_SCRATCH_NAMES_H
