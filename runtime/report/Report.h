//===- Report.h - The output of OFFLOAD_REPORT ----------------------------===//
//
// Words the records as the JSON file or the table of OFFLOAD_REPORT.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_REPORT_REPORT_H
#define OFFLOAD_RUNTIME_REPORT_REPORT_H

#include "support/Diagnostics.h"

#include <string>

namespace offload::rt {

bool hasRegionsToReport();
std::string reportAsJson();
std::string reportAsTable();

/// What OFFLOAD_VERIFY has compared.
std::string reportOfVerification();

/// Fails for the first region that has run and never launched a kernel.
Error findIdleRegion(const Place *&Where);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_REPORT_REPORT_H
