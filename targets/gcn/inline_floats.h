#pragma once

#include <cstdint>
#include <string_view>

namespace egc::gcn {

/// An inline constant that assembly writes as a fraction, and its bits as a half, a float and a double.
struct InlineFloat {
  std::string_view text;
  std::uint64_t half, single, twice;

  /// 0 if it has no such width.
  std::uint64_t at(unsigned bits) const { return bits == 16 ? half : bits == 32 ? single : bits == 64 ? twice : 0; }
};

constexpr InlineFloat inline_floats[] = {
    {"0.5", 0x3800, 0x3f000000, 0x3fe0000000000000}, {"-0.5", 0xb800, 0xbf000000, 0xbfe0000000000000},
    {"1.0", 0x3c00, 0x3f800000, 0x3ff0000000000000}, {"-1.0", 0xbc00, 0xbf800000, 0xbff0000000000000},
    {"2.0", 0x4000, 0x40000000, 0x4000000000000000}, {"-2.0", 0xc000, 0xc0000000, 0xc000000000000000},
    {"4.0", 0x4400, 0x40800000, 0x4010000000000000}, {"-4.0", 0xc400, 0xc0800000, 0xc010000000000000},
    {"0.15915494", 0x3118, 0x3e22f983, 0},           {"0.15915494309189532", 0, 0, 0x3fc45f306dc9c882}};

} // namespace egc::gcn
