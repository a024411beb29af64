//===- Text.cpp - Formatting for messages and JSON ------------------------===//

#include "support/Text.h"

#include <algorithm>
#include <array>
#include <charconv>
#include <cmath>
#include <cstdarg>
#include <cstdio>
#include <unistd.h>

namespace offload::rt {

// NOLINTNEXTLINE(modernize-avoid-variadic-functions): the compiler checks it.
std::string format(const char *Format, ...) {
  va_list Arguments;
  va_start(Arguments, Format);
  int Size = std::vsnprintf(nullptr, 0, Format, Arguments);
  va_end(Arguments);
  std::string Text(std::max(Size, 0), '\0');
  va_start(Arguments, Format);
  std::vsnprintf(Text.data(), Text.size() + 1, Format, Arguments);
  va_end(Arguments);
  return Text;
}

std::string formatBytes(uint64_t Bytes) {
  if (Bytes < 1000)
    return std::to_string(Bytes) + " B";
  double Scaled = double(Bytes) / 1000;
  const char *Prefix = "kMGTPE";
  for (; Scaled >= 1000; Scaled /= 1000)
    ++Prefix;
  return format("%.1f %cB", Scaled, *Prefix);
}

std::string formatSeconds(double Seconds) {
  if (Seconds <= 0)
    return "0 s";
  auto [Scaled, Unit] = Seconds >= 0.9995      ? std::pair(Seconds, "s")
                        : Seconds >= 0.9995e-3 ? std::pair(Seconds * 1e3, "ms")
                                               : std::pair(Seconds * 1e6, "µs");
  int Decimals = Scaled >= 99.95 ? 0 : Scaled >= 9.995 ? 1 : 2;
  return format("%.*f %s", Decimals, Scaled, Unit);
}

std::string counted(uint64_t Count, const char *Noun) {
  return std::to_string(Count) + " " + Noun + (Count == 1 ? "" : "s");
}

std::string formatNumber(double Value) {
  std::array<char, 32> Digits;
  char *End = std::to_chars(Digits.begin(), Digits.end(),
                            std::isfinite(Value) ? Value : 0,
                            std::chars_format::general, 12)
                  .ptr;
  return {Digits.data(), End};
}

/// The length of the well-formed UTF-8 sequence that starts \p Text, or zero.
static size_t sequenceLength(std::string_view Text) {
  uint8_t Lead = Text[0];
  size_t Length = Lead >= 0xf0 ? 4 : Lead >= 0xe0 ? 3 : 2;
  if (Lead < 0xc2 || Lead > 0xf4 || Text.size() < Length)
    return 0;
  uint32_t Point = Lead & (0x7f >> Length);
  for (size_t I = 1; I < Length; ++I) {
    if ((Text[I] & 0xc0) != 0x80)
      return 0;
    Point = Point << 6 | (Text[I] & 0x3f);
  }
  uint32_t Least = Length == 4 ? 0x10000 : Length == 3 ? 0x800 : 0x80;
  bool Surrogate = Point >= 0xd800 && Point < 0xe000;
  return Point < Least || Point > 0x10ffff || Surrogate ? 0 : Length;
}

std::string quoteJson(std::string_view Text) {
  std::string Out = "\"";
  while (!Text.empty()) {
    uint8_t Byte = Text[0];
    size_t Length = Byte < 0x80 ? 1 : sequenceLength(Text);
    if (Byte == '"' || Byte == '\\')
      Out += {'\\', char(Byte)};
    else if (Byte < ' ')
      Out += format("\\u%04x", Byte);
    else if (Length)
      Out += Text.substr(0, Length);
    else
      Out += "\\ufffd";
    Text.remove_prefix(std::max<size_t>(Length, 1));
  }
  return Out + '"';
}

std::string hostName() {
  std::array<char, 256> Name = {};
  gethostname(Name.data(), Name.size() - 1);
  return Name.data();
}

std::vector<std::string_view> split(std::string_view Text, char Separator) {
  std::vector<std::string_view> Parts;
  for (size_t At; (At = Text.find(Separator)) != std::string_view::npos;
       Text.remove_prefix(At + 1))
    Parts.push_back(Text.substr(0, At));
  Parts.push_back(Text);
  return Parts;
}

bool parse(std::string_view Text, uint64_t &Value, int Base) {
  auto [End, Code] = std::from_chars(Text.begin(), Text.end(), Value, Base);
  return Code == std::errc() && End == Text.end();
}

bool parse(std::string_view Text, double &Value) {
  auto [End, Code] = std::from_chars(Text.begin(), Text.end(), Value);
  return Code == std::errc() && End == Text.end() && std::isfinite(Value);
}

} // namespace offload::rt
