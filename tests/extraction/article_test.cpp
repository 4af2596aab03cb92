#include <string>
#include <string_view>
#include <vector>

#include "slant/text/quote_marks.hpp"
#include "slant/web/extract_article.hpp"

#include "support/catch.hpp"

namespace slant::web {
namespace {

constexpr std::string_view story_url = "https://www.courier.example/news/harbour-vote";

std::string sentence(int number) {
  return message("Part ", number,
                 " of the plan would move the ferry terminal north, and the council is to vote on it.");
}

std::string paragraphs(int first, int count, std::string_view before = "<p>", std::string_view after = "</p>") {
  std::string html;
  for (int number = first; number < first + count; ++number) html += message(before, sentence(number), after);
  return html;
}

std::string plain(int first, int count) { return sentence(first) + paragraphs(first + 1, count - 1, "\n\n", ""); }

std::string teasers(std::string_view summary) {
  std::string html;
  for (int number = 0; number < 6; ++number)
    html += message("<div><h3><a href=/story/", number, ">Another headline from the town, number ", number, "</a></h3>",
                    summary, "</div>");
  return html;
}

/// A whole page around an article.
Article in_site(std::string_view body, std::string_view head = "", std::string_view above = "") {
  return extract_article(
      message("<html lang=en-GB><head>", head, "<title>Harbour vote nears - The Courier</title></head><body>",
              "<nav><a href=/><img src=/brand.png></a><a href=/news>News</a></nav><div class='page has-sidebar'>",
              "<article><h1>Harbour vote nears</h1>", above, "<div>", body, "</div></article><div>", teasers(""),
              "</div></div><footer><p>The Courier is published by a trust, which answers for all that it prints.</p>"),
      {.url = story_url});
}

std::vector<std::string> picture_urls(const Article& article) {
  std::vector<std::string> urls;
  urls.reserve(article.pictures.size());
  for (const ArticlePicture& picture : article.pictures) urls.push_back(picture.url);
  return urls;
}

}  // namespace

TEST_CASE("the article's text comes without the page around it") {
  const Article article = in_site(
      "<p>By Ann Lee</p>" + paragraphs(1, 2) + "<p>Advertisement</p><div class=newsletterBox>" + paragraphs(90, 1) +
      "</div><p>Read more: <a href=/other>Ferry fares are to rise again</a></p><h2>What comes next</h2>"
      "<figure><img src=a.jpg><figcaption>The terminal in May.</figcaption></figure>" +
      paragraphs(3, 2) +
      "<p style='display: none'>Thanks for signing up!</p><h3>More stories</h3><ul><li><a href=/x>Pier to "
      "close</a></ul>"
      "<p>Follow us on <a href=https://social.example>Twitter</a>.</p>");
  CHECK(article.text == plain(1, 2) + "\n\nWhat comes next\n\n" + plain(3, 2));
  CHECK(article.kind == PageKind::article);
  CHECK(article.title == "Harbour vote nears");
  CHECK(article.author == "Ann Lee");
  CHECK(article.outlet == "courier.example");
  CHECK(article.language == "en-GB");
}

TEST_CASE("the text is found whatever the layout") {
  const std::string section = "</div></section><div class=ad>Buy now</div><section><div>";
  CHECK(in_site("<section><div>" + paragraphs(1, 1) + section + paragraphs(2, 4) + section + paragraphs(6, 1)).text ==
        plain(1, 6));
  CHECK(in_site(paragraphs(1, 4, "<div class=para>", "</div>")).text == plain(1, 4));
  CHECK(in_site("<table><tr><td><font>" + paragraphs(1, 4, "", "<br><br>") + "</table>").text == plain(1, 4));
  CHECK(in_site(paragraphs(1, 2) + "</div><div id=comments>" + paragraphs(10, 30)).text == plain(1, 2));
  CHECK(in_site("<div class='body share-enabled'>" + paragraphs(1, 3)).text == plain(1, 3));
  const std::string japanese = "市議会は来週、フェリー乗り場を北へ移す計画について採決する。";
  CHECK(in_site("<p>" + japanese + "<p>" + japanese).text == japanese + "\n\n" + japanese);
  CHECK(in_site("", R"(<script type="application/ld+json">{"@type":"NewsArticle","articleBody":")" +
                        paragraphs(1, 3, "", "\\n") + "\"}</script>")
            .text == plain(1, 3));
}

TEST_CASE("quotations keep or get their marks") {
  const Article article = in_site(
      paragraphs(1, 3) +
      "<p>The mayor said <q>we will build it</q> and &ldquo;soon&rdquo;.</p>"
      "<blockquote><p>The old pier is sinking.</p><p>Nobody can wait.</p><cite>The harbour master</cite></blockquote>"
      "<blockquote>“Marked already.”</blockquote>" +
      paragraphs(4, 1));
  std::vector<std::string_view> quotes;
  for (const text::Span quote : text::find_quotes(article.text)) quotes.push_back(quote.of(article.text));
  CHECK(quotes == std::vector<std::string_view>{"we will build it", "soon", "The old pier is sinking.",
                                                "Nobody can wait.", "Marked already."});
  CHECK(in_site("<blockquote>" + paragraphs(1, 3) + "</blockquote>").text == plain(1, 3));  // Only an indent.
}

TEST_CASE("JSON-LD and Open Graph describe the article") {
  const Article linked = in_site(paragraphs(1, 3), R"(<link rel=canonical href="/2019/harbour">
      <script type="application/ld+json">not JSON {]</script>
      <script type="application/ld+json">{"@graph":[{"@type":"Person","@id":"#ann","name":"Ann O&#8217;Lee"},
        {"@type":["NewsArticle"],"datePublished":"2019-03-04T21:15:00-05:00","dateModified":"2020-01-01",
         "author":[{"@id":"#ann"},"Bo
 Ek"],"publisher":{"name":"The Courier"},"image":{"url":"/lead.jpg"}}]}</script>)");
  CHECK(linked.url == "https://www.courier.example/2019/harbour");
  CHECK(linked.date == "2019-03-04T21:15:00-05:00");
  CHECK(linked.author == "Ann O’Lee; Bo Ek");
  CHECK(linked.site_name == "The Courier");
  CHECK(picture_urls(linked) == std::vector<std::string>{"https://www.courier.example/lead.jpg"});

  const Article graph = extract_article(
      "<meta property=og:title content='Pier - and park - to close | The Courier'><meta property=og:url "
      "content=https://m.courier.example/pier><meta property=article:published_time content=2019-03-04>" +
      paragraphs(1, 3));
  CHECK(graph.title == "Pier - and park - to close");
  CHECK(graph.date == "2019-03-04");
  CHECK(graph.outlet == "courier.example");
}

TEST_CASE("a canonical address moves no article to another outlet or to the front page") {
  const Article copy = in_site(paragraphs(1, 3), "<link rel=canonical href=https://wire.example/a>");
  CHECK(copy.url == "https://wire.example/a");
  CHECK(copy.outlet == "courier.example");
  CHECK(in_site(paragraphs(1, 3), "<link rel=canonical href=/>").url == story_url);
  CHECK(in_site(paragraphs(1, 3), "<link rel=canonical href=javascript:go()>").url == story_url);
}

TEST_CASE("a date that is only shown is read, and never guessed") {
  const auto date = [](std::string_view line) { return in_site(paragraphs(1, 3), "", line).date; };
  CHECK(date("<div>Posted March 4, 2019 by Ann</div>") == "2019-03-04");
  CHECK(date("<time datetime=2019-03-04T10:00Z>Monday</time>") == "2019-03-04T10:00:00Z");
  CHECK(date("<div>04.03.2019</div>") == "2019-03-04");
  CHECK(date("<div>25/03/2019</div>") == "2019-03-25");
  CHECK(date("<div>04/03/2019</div>").empty());
  CHECK(date("<div>Budget for 2012 up 4 percent</div>").empty());
  CHECK(extract_article(paragraphs(1, 3), {.url = "https://a.example/2019/mar/04/pier"}).date == "2019-03-04");
}

TEST_CASE("only the article's own pictures are listed") {
  const Article article =
      in_site(paragraphs(1, 2) +
                  "<figure><img src=s.jpg alt='A pier' srcset='/w_300,q_80/pier.jpg 300w, /w_900,q_80/pier.jpg 900w'>"
                  "<figcaption>The pier in May.</figcaption></figure>"
                  "<img src='data:image/gif;base64,AAAA' data-src=//cdn.example/late-1.jpg width=1>"
                  "<noscript><img src=//cdn.example/late-1-300x200.jpg></noscript>"
                  "<picture><source srcset='/big.webp 2x'><img></picture><a href=/full.jpg><img src=/linked.jpg></a>"
                  "<img src=/count.gif width=1 height=1><img src=/site-logo.png><img src=/face.jpg class=avatar>"
                  "<div class=ad-slot><img src=/offer.jpg></div><a href=/other-story><img src=/thumb.jpg></a>"
                  "<img src=/wide.jpg width=728 height=90><img src=file:///a.jpg><div class=author-box><img "
                  "src=/ann.jpg></div>" +
                  paragraphs(3, 2),
              "<meta property=og:image content=https://cdn.example/harbour.jpg>");
  CHECK(picture_urls(article) ==
        std::vector<std::string>{"https://cdn.example/harbour.jpg", "https://www.courier.example/w_900,q_80/pier.jpg",
                                 "https://cdn.example/late-1.jpg", "https://www.courier.example/big.webp",
                                 "https://www.courier.example/linked.jpg"});
  CHECK(article.pictures.at(1).caption == "The pier in May.");
  CHECK(article.pictures.at(1).alt == "A pier");
  CHECK(in_site(paragraphs(1, 3), "<meta property=og:image content=/default-share.png>").pictures.empty());
  CHECK(picture_urls(in_site(paragraphs(1, 3), "<base href=/b/><meta property=og:image content=/branded.jpg>",
                             "<img src=lead.jpg>")) ==
        std::vector<std::string>{"https://www.courier.example/b/lead.jpg"});
}

TEST_CASE("a short article keeps its own text and pictures") {
  const auto read = [](const std::string& html) { return extract_article(html, {.url = story_url}); };
  const std::string opening = "<article><h1>Harbour vote nears</h1><div>" + paragraphs(1, 2) + "</div>";
  CHECK(read(opening + "</article><aside>" + paragraphs(50, 30) + "</aside>").text == plain(1, 2));
  CHECK(picture_urls(read(opening + "<figure><img src=/quay.jpg><figcaption>The quay</figcaption></figure>"
                                    "<img src=/ads/shoes.jpg><img src=/hats.jpg alt=Advertisement>"
                                    "<h3>More</h3><img src=/other.jpg></article>")) ==
        std::vector<std::string>{"https://www.courier.example/quay.jpg"});
  CHECK(read("<article><h1>Vote</h1><p>The mayor said no today.</p></article>").kind == PageKind::article);
  CHECK(read("<meta property=article:published_time content=2024-03-05><h1>Access denied: how towns hide</h1>" +
             paragraphs(1, 2))
            .kind == PageKind::article);
  const std::string finding = "Reporting by the Herald last year showed that the fund was empty.";
  CHECK(in_site(paragraphs(1, 2) + "<p>" + finding + "<p>Reporting by Ann Lee in Leeds; editing by Bo Li.").text ==
        plain(1, 2) + "\n\n" + finding);
}

TEST_CASE("a page that is no article says so") {
  const auto kind = [](const std::string& html) { return extract_article(html, {.url = story_url}).kind; };
  CHECK(kind("<h1>Local news</h1>" + teasers(paragraphs(1, 1))) == PageKind::index);
  CHECK(kind("<h1>Local news</h1>" + teasers("")) == PageKind::index);
  CHECK(kind("<title>Page not found | The Courier</title>" + paragraphs(1, 1)) == PageKind::error);
  CHECK(kind("<title>Courier</title><h1>We could not find that page</h1>" + paragraphs(1, 1)) == PageKind::error);
  CHECK(kind("<title>Courier</title><div id=app></div>") == PageKind::empty);
  CHECK(kind("<h1>Why a page not found costs shops dearly</h1>" + paragraphs(1, 20)) == PageKind::article);
  CHECK(in_site(paragraphs(1, 1)).kind == PageKind::article);
}

}  // namespace slant::web
