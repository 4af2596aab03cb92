#pragma once

// Finds a site's pages through its feeds and sitemaps, and notes them in the journal.

#include <algorithm>
#include <array>
#include <cstddef>
#include <cstdint>
#include <map>
#include <mutex>
#include <optional>
#include <set>
#include <span>
#include <string>
#include <string_view>
#include <utility>
#include <vector>

#include "slant/io/digest.hpp"
#include "slant/run/collect_plan.hpp"
#include "slant/web/detail/content_codings.hpp"
#include "slant/web/listing_links.hpp"

namespace slant::run {

class SiteSurvey {
 public:
  static constexpr std::size_t max_depth = 5, max_sitemap_requests = 5000, max_known_sitemaps = 200'000;
  /// This many of the newest sitemaps are always asked for, since an index's dates may be stale.
  static constexpr std::size_t fresh_sitemaps = 20;

  SiteSurvey(const Crawl& crawl, CollectSite& site) : crawl_(&crawl), site_(&site) {
    io::Digest scope;  // Which links a listing gives depends on all of this.
    scope.add(message(crawl.days.first, ' ', crawl.days.last));
    for (CollectSource& source : site.sources) {
      if (source.starts.empty()) continue;
      scope.add(message('\n', source.name, ' ', source.starts.front().text()));
      Member& member = members_.emplace_back(Member{&source, source.starts.front()});
      member.waiting = std::ranges::count_if(source.pages, [&](const JournalPage* page) {
        return page->state == JournalPage::State::waiting && crawl.days.is_near(possible_days(page->lead.link, false));
      });
    }
    scope_ = scope.finish().substr(0, 16);
  }

  void run() {
    if (members_.empty() || was_just_read(crawl_->journal.listing(scope_))) return;
    for (Member& member : members_) open_start(member);
    for (Member& member : members_)
      if (member.is_page) read_declared(member);
    read_queue();
    const bool declared = sitemaps_read_ > 0;
    for (Member& member : members_)
      if (member.is_page) guess_sitemaps(member, declared);
    read_queue();
    for (const Member& member : members_) explain(member);
    if (complete_) crawl_->journal.note_listing(scope_);
  }

 private:
  struct Member {
    CollectSource* source;
    web::Url home;
    /// It starts at a home or section page, not at a feed or sitemap.
    bool is_page = false;
    std::vector<web::Url> feeds{};
    /// Pages to fetch, and how many of them this run has found.
    std::size_t waiting = 0, added = 0;
  };
  struct Job {
    web::ListedLink link;
    /// Has the links that no source's address covers.
    Member* member = nullptr;
    /// The user named this listing or its index, so all its links count, on whatever site.
    bool direct = false;
    /// Nothing said that it exists.
    bool guessed = false;
    /// How many indexes lie above it.
    std::size_t depth = 0;
  };

  [[nodiscard]] bool is_of_resumed_run(const std::optional<JournalListing>& known) const {
    return known && known->time > crawl_->journal.last_finished();
  }
  /// Feeds move on, so a run that resumes much later looks again.
  [[nodiscard]] bool was_just_read(const std::optional<JournalListing>& known) const {
    return known && is_of_resumed_run(known) && unix_time() - known->time < 3600;
  }

  void open_start(Member& member) {
    std::optional<web::Fetched> answer;
    for (const web::Url& start : member.source->starts) {
      member.home = start;
      answer = read({.link = {start}, .member = &member, .direct = true});
      if (!answer || !answer->unconnected) break;
    }
    if (!answer) return;
    starts_.insert({web::page_key(member.home), web::page_key(answer->url)});
    if (answer->outcome != web::Outcome::fetched) {
      member.source->problem = note_problem(member.home, *answer);
      const std::string_view path = member.home.path();
      member.is_page = !answer->unconnected && path.find('.', path.rfind('/')) == std::string_view::npos;
      return;
    }
    member.is_page = true;
    if (web::site_of(answer->url) != web::site_of(member.home)) {
      moved_.add({.name = member.source->name, .url = answer->url.text()});
      member.home = answer->url;
    } else if (answer->url.origin() != member.home.origin()) {
      member.home = answer->url.resolve(member.home.target()).value_or(member.home);
    }
    const std::scoped_lock lock(crawl_->core);
    try {
      member.feeds = web::advertised_feeds(web::Page(answer->body, answer->content_type), answer->url);
    } catch (const DataError& error) {
      member.source->problem = note_problem(member.home, {member.home, web::Outcome::failed, error.what()});
    }
  }

  /// A host's own sitemaps speak for an outlet only if that has the whole host.
  static Member* if_whole_host(Member& member) { return member.home.path() == "/" ? &member : nullptr; }

  void read_declared(Member& member) {
    bool has_feed = false;
    for (const web::Url& feed : member.feeds) has_feed = visit({{feed}, &member}) || has_feed;
    if (!has_feed) guess(web::usual_feeds(member.home), &member);
    const auto robots = crawl_->fetcher.robots(member.home);
    for (const std::string& written : robots->rules.sitemaps())
      if (const std::optional<web::Url> sitemap = member.home.resolve(written))
        enqueue({{*sitemap}, if_whole_host(member)});
  }

  void guess_sitemaps(Member& member, bool declared) {
    if (if_whole_host(member) == nullptr) guess(web::usual_sitemaps(member.home), &member);
    if (!declared) guess(web::usual_sitemaps(member.home.resolve("/").value_or(member.home)), if_whole_host(member));
  }

  void guess(const std::vector<web::Url>& places, Member* member) {
    for (const web::Url& place : places)
      if (visit({.link = {place}, .member = member, .guessed = true})) return;
  }

  void enqueue(Job job) {
    const web::DayRange days = possible_days(job.link, true);
    if (!crawl_->days.is_near(days)) {
      if (Member* owner = owner_of(job.link.url, job)) ++owner->source->out_of_dates;
    } else if (web::lists_no_articles(job.link.url)) {
      skip(job.link.url, "by its name, a sitemap of tags or authors");
    } else if (job.depth > max_depth) {
      skip(job.link.url, message("sitemaps are nested more than ", max_depth, " deep"));
    } else if (queue_.size() + visited_.size() < max_known_sitemaps) {
      const bool is_news = job.link.url.target().find("news") != std::string_view::npos;
      queue_.emplace(std::pair(-days.last, !is_news), std::move(job));
    } else if (!std::exchange(overflowed_, true)) {
      skip(job.link.url, message("it and others are past the limit of ", max_known_sitemaps, " sitemaps on a site"));
    }
  }

  /// An archive can list millions of pages, so a run notes only about as many as it can fetch.
  [[nodiscard]] bool is_full(const Member& member) const {
    return member.added >= std::max<std::size_t>(crawl_->options.max_pages, 10'000);
  }

  void read_queue() {
    const auto has_enough = [&](const Member& member) {
      return is_full(member) || (sitemaps_read_ >= fresh_sitemaps && member.waiting >= crawl_->options.max_pages);
    };
    while (!queue_.empty()) {
      if (requests_ >= max_sitemap_requests || std::ranges::all_of(members_, has_enough)) {
        for (const Member& member : members_) member.source->sitemaps_left = true;
        return;
      }
      if (visit(queue_.extract(queue_.begin()).mapped())) ++sitemaps_read_;
    }
  }

  /// Whether it is a listing.
  bool visit(const Job& job) {
    const auto [known, is_new] = visited_.try_emplace(job.link.url.text(), false);
    if (!is_new) return known->second;
    std::optional<web::Fetched> other = read(job);
    if (other && (!job.guessed || other->outcome == web::Outcome::postponed)) {
      if (other->problem.empty()) other->problem = "it is neither a sitemap nor a feed";
      const std::string problem = note_problem(job.link.url, *other);
      if (Member* owner = owner_of(job.link.url, job)) owner->source->problem = problem;
    }
    return !other;
  }

  [[nodiscard]] bool is_current(const Job& job, const std::optional<JournalListing>& known) const {
    if (!known || job.depth == 0) return was_just_read(known);
    const std::optional<text::Date>& modified = job.link.modified;
    if (known->modified != (modified ? to_string(*modified) : "")) return false;
    const bool settled = modified && static_cast<double>(modified->seconds + 2 * text::seconds_per_day) < known->time;
    return is_of_resumed_run(known) || (settled && sitemaps_read_ >= fresh_sitemaps);
  }

  /// Takes a listing's links. If there is no listing, returns what there is.
  std::optional<web::Fetched> read(const Job& job) {
    const web::Url& url = job.link.url;
    const std::string key = scope_ + ' ' + url.text();
    const std::optional<JournalListing> known = crawl_->journal.listing(key);
    if (!is_current(job, known)) {
      ++requests_;
      web::Fetched answer = crawl_->fetcher.get(
          {url, web::max_listing_bytes, known ? known->validators : web::Validators{}, {}, job.guessed});
      const bool unchanged = known && answer.outcome == web::Outcome::unchanged;
      const std::optional<web::Listing> listing = unchanged ? web::Listing{} : parse(answer);
      if (!listing) return answer;
      if (take(*listing, job) && !listing->is_index && listing->problem.empty())
        crawl_->journal.note_listing(key, job.link.modified ? to_string(*job.link.modified) : "",
                                     unchanged ? known->validators : answer.validators);
    }
    visited_[url.text()] = true;
    return {};
  }

  [[nodiscard]] std::optional<web::Listing> parse(web::Fetched& answer) const {
    if (answer.outcome != web::Outcome::fetched) return {};
    const std::scoped_lock lock(crawl_->core);
    try {
      if (answer.body.starts_with("\x1F\x8B"))
        answer.body = web::detail::decoded_body(std::move(answer.body), "gzip", web::max_listing_bytes);
      return web::read_listing(answer.body, answer.url);
    } catch (const DataError& error) {
      answer = {answer.url, web::Outcome::failed, error.what()};
      return {};
    }
  }

  /// False if it has links left that a later run should take.
  bool take(const web::Listing& listing, Job job) {
    const web::Url& url = job.link.url;
    if (!job.direct)
      if (Member* owner = owner_of(url, job)) job.member = owner;
    if (!listing.problem.empty()) {
      skip(url, message(listing.problem, "; the ", listing.links.size(), " links before that are used"));
      if (job.member != nullptr) job.member->source->problem = url.text() + ": " + listing.problem;
    }
    if (listing.unusable > 0) skip(url, message(listing.unusable, " of its entries have no http or https address"));
    std::vector<std::pair<std::int64_t, const web::ListedLink*>> ranked;
    ranked.reserve(listing.links.size());
    for (const web::ListedLink& link : listing.links) ranked.emplace_back(age_rank(link), &link);
    std::ranges::sort(ranked);
    std::vector<const web::Url*> foreign;
    bool whole = true;
    for (const auto& [rank, link] : ranked) {
      if (listing.is_index)
        enqueue({*link, job.member, job.direct, false, job.depth + 1});
      else if (Member* owner = owner_of(link->url, job))
        whole = add_page(*owner, *link, job.direct) && whole;
      else
        foreign.push_back(&link->url);
    }
    if (!foreign.empty()) note_foreign(url, foreign);
    return whole;
  }

  void note_foreign(const web::Url& url, const std::vector<const web::Url*>& foreign) {
    const std::string reason =
        message(foreign.size(), " of its links lead outside the listed addresses, such as ", foreign.front()->text());
    skip(url, reason);
    for (const Member& member : members_)
      if (member.source->problem.empty()) member.source->problem = url.text() + ": " + reason;
  }

  /// Null for a page that is no business of this site's sources.
  [[nodiscard]] Member* owner_of(const web::Url& url, const Job& job) {
    const io::Outlet* listed = crawl_->owners.find(url.text());
    if (listed == nullptr) listed = moved_.find(url.text());
    if (listed != nullptr) {
      const auto member =
          std::ranges::find(members_, listed->name, [](const Member& each) { return each.source->name; });
      if (member == members_.end()) return nullptr;
      if (member->is_page && !job.direct) return &*member;
    }
    const bool at_home = job.member != nullptr && web::site_of(url) == web::site_of(job.member->home);
    return job.direct || at_home ? job.member : nullptr;
  }

  /// False if there is no room for it.
  bool add_page(Member& member, const web::ListedLink& link, bool direct) {
    CollectSource& source = *member.source;
    if (!crawl_->days.is_near(possible_days(link, false))) {
      ++source.out_of_dates;
    } else if (is_full(member)) {
      source.sitemaps_left = true;
      return false;
    } else if (!starts_.contains(web::page_key(link.url))) {
      JournalPage* page = crawl_->journal.add({link, source.name, source.label, {}, source.speech, direct});
      if (page == nullptr) return true;
      source.pages.push_back(page);
      ++member.waiting;
      ++member.added;
    }
    return true;
  }

  void explain(const Member& member) const {
    CollectSource& source = *member.source;
    if (!source.problem.empty()) return;
    source.problem = std::ranges::any_of(visited_, [](const auto& entry) { return entry.second; })
                         ? "the feeds and sitemaps of its site list no page at " + member.home.text()
                         : message("no feed or sitemap was found at ", member.home.text(),
                                   "; give the address of one, or list the pages with ",
                                   source.speech ? "--transcript-urls" : "--urls");
  }

  std::string note_problem(const web::Url& url, const web::Fetched& answer) {
    complete_ = complete_ && answer.outcome != web::Outcome::postponed && answer.outcome != web::Outcome::withheld;
    skip(url, answer.problem);
    return url.text() + ": " + answer.problem;
  }

  void skip(const web::Url& url, std::string reason) { site_->skips.push_back({url.text(), std::move(reason)}); }

  const Crawl* crawl_;
  CollectSite* site_;
  std::string scope_;
  std::vector<Member> members_;
  io::OutletTable moved_;  // Sources whose start redirects to another site.
  std::set<std::string> starts_;
  std::map<std::string, bool> visited_;                      // Whether each address held a listing.
  std::multimap<std::pair<std::int64_t, bool>, Job> queue_;  // Sitemaps, newest first, and then those of news.
  std::size_t requests_ = 0, sitemaps_read_ = 0;
  bool complete_ = true, overflowed_ = false;
};

}  // namespace slant::run
