// An uncompressed PNG, so that the programs need no library but libbpa. Header only.
#pragma once

#include <cstdint>
#include <string>

namespace support {

struct Image {
  uint32_t width, height;  // at most 21,000 wide: a row is one deflate block
  std::string rgb;
};

inline std::string big_endian(uint32_t value) {
  return {char(value >> 24), char(value >> 16), char(value >> 8), char(value)};
}

inline std::string png_chunk(const std::string& type, const std::string& data) {
  uint32_t crc = ~0u;
  for (unsigned char byte : type + data) {
    crc ^= byte;
    for (int bit = 0; bit < 8; ++bit) crc = crc >> 1 ^ (crc & 1) * 0xedb88320;
  }
  return big_endian(static_cast<uint32_t>(data.size())) + type + data + big_endian(~crc);
}

inline std::string encode_png(const Image& image) {
  std::string zlib = "\x78\x01";
  uint32_t adler_low = 1, adler_high = 0;
  const size_t stride = size_t{3} * image.width, size = stride + 1;
  for (uint32_t row = 0; row < image.height; ++row) {
    const std::string line = '\0' + image.rgb.substr(row * stride, stride);
    zlib += {row + 1 == image.height, char(size), char(size >> 8), char(~size), char(~size >> 8)};
    zlib += line;
    for (unsigned char byte : line) {
      adler_low = (adler_low + byte) % 65521;
      adler_high = (adler_high + adler_low) % 65521;
    }
  }
  const std::string eight_bit_rgb{8, 2, 0, 0, 0};
  return "\x89PNG\r\n\x1a\n" +
         png_chunk("IHDR", big_endian(image.width) + big_endian(image.height) + eight_bit_rgb) +
         png_chunk("IDAT", zlib + big_endian(adler_high << 16 | adler_low)) + png_chunk("IEND", "");
}

}  // namespace support
