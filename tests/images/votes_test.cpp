#include "slant/images/votes.hpp"

#include <string>
#include <vector>

#include "support/catch.hpp"

namespace slant::images {
namespace {

/// A word for each picture: a digit is a class and `?` is unclear.
std::vector<Vote> votes_from(const std::vector<std::string>& pictures) {
  std::vector<Vote> votes;
  for (std::size_t picture = 0; picture < pictures.size(); ++picture)
    for (const char choice : pictures[picture])
      votes.push_back({picture, choice == '?' ? no_class : static_cast<std::uint32_t>(choice - '0')});
  return votes;
}

TEST_CASE("a consensus needs more than half of all votes, and a tag more than half of its voters") {
  std::vector<Vote> votes = votes_from({"001", "111", "0??", "01", "1", "01?"});
  votes[0].tags = {"logo", "face"};
  votes[1].tags = {"logo"};
  votes[2].tags = {"face"};
  std::vector<std::uint32_t> labels;
  const std::vector<Consensus> found = find_consensus(votes);
  for (const Consensus& it : found) {
    labels.push_back(it.label);
    CHECK(it.unanimous() == (it.picture == 1));
  }
  CHECK(labels == std::vector<std::uint32_t>{0, 1, no_class, no_class, 1, no_class});
  CHECK(found[0].tags == std::set<std::string>{"logo"});
}

TEST_CASE("agreement is Krippendorff's alpha, with any number of votes on a picture") {
  // The coincidences: 11 votes, 6 of them unlike, and totals of 4, 5 and 2. Alpha is 1 - 10 x 6 / 76.
  const Agreement agreement = measure_agreement(find_consensus(votes_from({"001", "111", "0??", "01", "1"})));
  CHECK(agreement.pictures == 4);
  CHECK(agreement.mean_votes == 2.75);
  CHECK(agreement.mean_agreeing == 2);
  CHECK(agreement.alpha.value_or(-9) == Approx(1 - 60.0 / 76));
  CHECK(measure_agreement(find_consensus(votes_from({"00", "111"}))).alpha == 1);
  CHECK(!measure_agreement(find_consensus(votes_from({"00", "00"}))).alpha);
  CHECK(measure_agreement(find_consensus(votes_from({"0", "1"}))).pictures == 0);
}

TEST_CASE("changes count the votes given both without and with the text") {
  const std::vector<Vote> votes{{0, no_class, 1, {}, 1}, {0, 0, 1, {}, 1}, {1, 0, 0, {}, no_class}, {1, 0, {}, {}, 0}};
  const VoteChanges changes = count_changes(votes);
  CHECK(changes.votes == 3);
  CHECK(changes.changed == 2);
  CHECK(changes.counts.at({no_class, 1}) == 1);
  CHECK(std::tuple(changes.before.same, changes.before.other, changes.before.unclear) == std::tuple(0, 1, 1));
  CHECK(std::tuple(changes.after.same, changes.after.other, changes.after.unclear) == std::tuple(2, 0, 0));
}

}  // namespace
}  // namespace slant::images
