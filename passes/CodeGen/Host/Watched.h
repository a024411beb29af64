//===- Watched.h - Regions under coverage or MemorySanitizer --------------===//
//
// Such a tool must see every step of the program, so its regions stay serial.
// They still report their loops, and keep mapped data coherent.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_PASSES_CODEGEN_HOST_WATCHED_H
#define OFFLOAD_PASSES_CODEGEN_HOST_WATCHED_H

#include "CodeGen/Host/HostFunction.h"

namespace offload {

/// Leaves the function's code as it was written, and says why its loops stay
/// serial. Simplified is a canonical copy of it, which shows those loops. Tool
/// is what watchingTool gave.
void leaveSerial(llvm::Function &F, llvm::Function &Simplified,
                 llvm::StringRef Tool, Session &S, Runtime &RT);

} // namespace offload

#endif // OFFLOAD_PASSES_CODEGEN_HOST_WATCHED_H
