//===- Report.h - The output of OFFLOAD_REPORT ----------------------------===//
//
// Words the records as the JSON file or the table of OFFLOAD_REPORT.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_REPORT_REPORT_H
#define OFFLOAD_RUNTIME_REPORT_REPORT_H

#include <string>

namespace offload::rt {

bool hasRegionsToReport();
std::string reportAsJson();
std::string reportAsTable();

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_REPORT_REPORT_H
