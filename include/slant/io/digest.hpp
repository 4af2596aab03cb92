#pragma once

#include <array>
#include <filesystem>
#include <span>
#include <string>
#include <string_view>
#include <vector>

#include <openssl/evp.h>

#include "slant/io/file.hpp"

namespace slant::io {

/// A running hash: SHA-256 unless another is given.
class Digest {
 public:
  explicit Digest(const EVP_MD* algorithm = EVP_sha256()) {
    require<Error>(state_ && EVP_DigestInit_ex(state_.get(), algorithm, nullptr) == 1, "OpenSSL cannot start a hash");
  }

  void add(std::string_view bytes) { EVP_DigestUpdate(state_.get(), bytes.data(), bytes.size()); }

  /// Ends the hash and gives it in lower-case hexadecimal.
  [[nodiscard]] std::string finish() {
    std::array<unsigned char, EVP_MAX_MD_SIZE> bytes{};
    unsigned size = 0;
    EVP_DigestFinal_ex(state_.get(), bytes.data(), &size);
    constexpr std::string_view digits = "0123456789abcdef";
    std::string text;
    for (const unsigned byte : std::span(bytes).first(size)) text += {digits[byte >> 4U], digits[byte & 15U]};
    return text;
  }

 private:
  Handle<EVP_MD_CTX, EVP_MD_CTX_free> state_{EVP_MD_CTX_new()};
};

/// What `sha256sum` prints for the file.
[[nodiscard]] inline std::string file_sha256(const std::filesystem::path& path) {
  InputFile file(path);
  Digest digest;
  std::vector<char> block(std::size_t{1} << 18U);
  while (const std::size_t count = file.read(block)) digest.add({block.data(), count});
  return digest.finish();
}

}  // namespace slant::io
