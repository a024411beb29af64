//===- Abi.h - What compiled programs and the runtime agree on ------------===//
//
// This folder is the only part of the runtime that the plugin knows. Version.h
// has the rules that keep old objects running.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_ABI_ABI_H
#define OFFLOAD_RUNTIME_ABI_ABI_H

#include "abi/Arrays.h"
#include "abi/EntryPoints.h"
#include "abi/Image.h"
#include "abi/Kernel.h"
#include "abi/Region.h"
#include "abi/Unit.h"
#include "abi/Version.h"

#endif // OFFLOAD_RUNTIME_ABI_ABI_H
