//===- Printer.h - The mapping tree as text -------------------------------===//

#ifndef OFFLOAD_PASSES_MAPPING_PRINTER_H
#define OFFLOAD_PASSES_MAPPING_PRINTER_H

#include "Mapping/Plan.h"

namespace offload {

/// What print<offload-mapping> shows: the host loops, and below each launch the
/// tree of each variant.
void printMapping(const Plan &P, llvm::raw_ostream &OS);

} // namespace offload

#endif // OFFLOAD_PASSES_MAPPING_PRINTER_H
