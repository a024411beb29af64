//===- Text.h - Formatting for messages and JSON --------------------------===//
//
// Formatting, splitting and parsing of strings.
//
//===----------------------------------------------------------------------===//

#ifndef OFFLOAD_RUNTIME_SUPPORT_TEXT_H
#define OFFLOAD_RUNTIME_SUPPORT_TEXT_H

#include <cstdint>
#include <string>
#include <string_view>
#include <vector>

namespace offload::rt {

/// printf into a string.
[[gnu::format(printf, 1, 2)]] std::string format(const char *Format, ...);

/// Such as "12.5 MB".
std::string formatBytes(uint64_t Bytes);

/// Such as "7.85 s" or "12.0 ms".
std::string formatSeconds(double Seconds);

/// Such as "1 loop" or "3 loops".
std::string counted(uint64_t Count, const char *Noun);

/// A number as JSON writes it, whatever the program's locale.
std::string formatNumber(double Value);

/// A JSON string. Bytes that are not UTF-8 become U+FFFD.
std::string quoteJson(std::string_view Text);

std::string hostName();

std::vector<std::string_view> split(std::string_view Text, char Separator);

/// These fail unless all of \p Text is the number.
bool parse(std::string_view Text, uint64_t &Value, int Base = 10);
bool parse(std::string_view Text, double &Value);

} // namespace offload::rt

#endif // OFFLOAD_RUNTIME_SUPPORT_TEXT_H
