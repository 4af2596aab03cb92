#pragma once

// Corrects a misread word to the nearest word of a lexicon.

#include <algorithm>
#include <bit>
#include <cstddef>
#include <cstdint>
#include <optional>
#include <span>
#include <string_view>
#include <vector>

#include "slant/align/levenshtein.hpp"
#include "slant/embed/vocabulary.hpp"
#include "slant/text/utf8.hpp"

namespace slant::images {

/// Its const calls may run concurrently.
class Speller {
 public:
  /// Longer words are found only as they are spelt.
  static constexpr std::size_t longest_corrected = 40;

  /// `lexicon` has its commonest words first, and must outlive this object.
  explicit Speller(const embed::Vocabulary& lexicon) : lexicon_(&lexicon), by_length_(longest_corrected + 1) {
    for (embed::WordId id = 0; id < lexicon.size(); ++id) {
      const std::vector<std::uint32_t> letters = letters_of(lexicon.word(id));
      if (letters.size() > longest_corrected) continue;
      Shelf& shelf = by_length_[letters.size()];
      shelf.ids.push_back(id);
      shelf.signatures.push_back(signature_of(letters));
      shelf.letters.insert(shelf.letters.end(), letters.begin(), letters.end());
    }
  }

  /// The word with the fewest edits of a letter, if there are at most `max_edits`; of equals, the commonest.
  [[nodiscard]] std::optional<embed::WordId> nearest(std::string_view word, std::size_t max_edits) const {
    std::optional<embed::WordId> best = lexicon_->find(word);
    if (best || max_edits == 0) return best;
    const std::vector<std::uint32_t> letters = letters_of(word);
    const std::uint64_t signature = signature_of(letters);
    align::UnitAligner<std::uint32_t> aligner;
    for (std::size_t edits = 1; edits <= max_edits && !best; ++edits) {
      const std::size_t longest = std::min(letters.size() + edits, longest_corrected);
      for (std::size_t length = letters.size() - std::min(edits, letters.size()); length <= longest; ++length) {
        const Shelf& shelf = by_length_[length];
        // A substitution changes at most two bits of a signature, and an insertion or a deletion one.
        const auto reach =
            static_cast<int>(2 * edits + std::min(length, letters.size()) - std::max(length, letters.size()));
        for (std::size_t i = 0; i < shelf.ids.size(); ++i) {
          if (std::popcount(shelf.signatures[i] ^ signature) > reach) continue;
          if (best && shelf.ids[i] > *best) break;
          if (aligner.distance(letters, std::span(shelf.letters).subspan(i * length, length), edits))
            best = shelf.ids[i];
        }
      }
    }
    return best;
  }

 private:
  /// The words of one length, commonest first.
  struct Shelf {
    std::vector<embed::WordId> ids;
    std::vector<std::uint64_t> signatures;
    std::vector<std::uint32_t> letters;
  };

  static std::vector<std::uint32_t> letters_of(std::string_view word) {
    std::vector<std::uint32_t> letters;
    for (std::size_t at = 0; at < word.size();) {
      const auto [code, size] = text::character_at(word, at);
      letters.push_back(static_cast<std::uint32_t>(code));
      at += size;
    }
    return letters;
  }

  /// For each letter, modulo 32: whether it occurs, and whether it occurs again.
  static std::uint64_t signature_of(std::span<const std::uint32_t> letters) {
    std::uint64_t signature = 0;
    for (const std::uint32_t letter : letters) {
      const std::uint64_t bit = std::uint64_t{1} << (letter % 32);
      signature |= bit | (signature & bit) << 32U;
    }
    return signature;
  }

  const embed::Vocabulary* lexicon_;
  std::vector<Shelf> by_length_;
};

}  // namespace slant::images
