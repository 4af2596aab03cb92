#include "slant/io/hub.hpp"

#include <algorithm>
#include <cstdlib>
#include <filesystem>
#include <optional>
#include <string>

#include "support/catch.hpp"
#include "support/files.hpp"
#include "support/http_server.hpp"

namespace slant::test {
namespace {

namespace fs = std::filesystem;

// Of "abc", from sha256sum and git hash-object.
const std::string abc_sha256 = "ba7816bf8f01cfea414140de5dae2223b00361a396177a9cb410ff61f20015ad";
const std::string abc_git_hash = "f2ba8f84ab5c1bce84a7b441cb1959cfc7093b7f";
const std::string some_commit(40, 'c');

/// Sets an environment variable until the end of the scope.
class ScopedVariable {
 public:
  ScopedVariable(const char* name, const char* value) : name_(name) {
    if (const char* old = std::getenv(name)) old_ = old;
    ::setenv(name, value, 1);
  }
  ScopedVariable(const ScopedVariable&) = delete;
  ScopedVariable& operator=(const ScopedVariable&) = delete;
  ~ScopedVariable() { old_ ? ::setenv(name_, old_->c_str(), 1) : ::unsetenv(name_); }

 private:
  const char* name_;
  std::optional<std::string> old_;
};

std::string file_answer(const std::string& hash, const std::string& body, const std::string& commit = some_commit) {
  return http_response(200, "ETag: W/\"" + hash + "\"\r\nX-Repo-Commit: " + commit + "\r\n", body);
}

struct FakeHub {
  std::string head = file_answer(abc_sha256, "abc"), get = head;
  ScopedVariable direct{"no_proxy", "*"};
  TempFolder folder;
  HttpServer server{[this](const std::string& request) {
    if (request.find("/old/name/") != std::string::npos)
      return http_response(307, "Location: /owner/name/resolve/main/model.safetensors\r\n", "moved");
    return request.starts_with("HEAD") ? head : get;
  }};
  io::HubSettings settings{.cache = folder / "cache", .endpoint = server.url() + "/", .token = "hf_example"};
  fs::path model = settings.cache / "models--owner--name";

  [[nodiscard]] fs::path fetch(const ProgressCallback& progress = {}) const {
    return io::resolve_weights("owner/name", progress, settings);
  }

  void check_refused(const char* cause) const {
    CHECK_THROWS_WITH(fetch(), ContainsSubstring("owner/name") && ContainsSubstring(cause));
    for (const auto& entry : fs::recursive_directory_iterator(folder.path())) CHECK(entry.is_directory());
  }
};

TEST_CASE("A download is laid out as huggingface_hub lays it out, and is then used without the network") {
  FakeHub hub;
  const std::string hash = GENERATE(abc_sha256, abc_git_hash);
  hub.head = hub.get = file_answer(hash, "abc");
  Progress last;
  const fs::path path = hub.fetch([&](const Progress& progress) { last = progress; });
  CHECK(path == hub.model / "snapshots" / some_commit / "model.safetensors");
  CHECK(fs::read_symlink(path) == "../../blobs/" + hash);
  CHECK(read_file(path) == "abc");
  CHECK(read_file(hub.model / "refs/main") == some_commit);
  CHECK((last.done == 3 && last.total == 3));
  CHECK(hub.server.requests().back().starts_with("GET /owner/name/resolve/main/model.safetensors "));
  CHECK(hub.fetch() == path);
  CHECK(hub.server.requests().size() == 2);

  fs::remove(hub.model / "blobs" / hash);
  CHECK(read_file(hub.fetch()) == "abc");
}

TEST_CASE("A cached blob is not downloaded again, and a bad reference is not followed") {
  const FakeHub hub;
  hub.folder.write(hub.model / "blobs" / abc_sha256, "abc");
  hub.folder.write(hub.model / "refs/main", "..");
  hub.folder.write(hub.model / "model.safetensors", "other");
  fs::create_directory(hub.model / "snapshots");
  CHECK(read_file(hub.fetch()) == "abc");
  CHECK(hub.server.requests().size() == 1);
}

TEST_CASE("The token goes to the hub and not to the storage that it redirects to") {
  FakeHub hub;
  const HttpServer storage([](const std::string&) { return http_response(200, "ETag: \"unrelated\"\r\n", "abc"); });
  hub.head = hub.get =
      http_response(302,
                    message("Location: ", storage.url(), "/blob\r\nX-Linked-Size: 3\r\nX-Linked-Etag: \"", abc_sha256,
                            "\"\r\nX-Repo-Commit: ", some_commit, "\r\n"),
                    "Found");
  CHECK(read_file(io::hub_file("old/name", "sub/model.safetensors", {}, hub.settings)) == "abc");
  for (const std::string& request : hub.server.requests()) CHECK_THAT(request, ContainsSubstring("Bearer hf_example"));
  REQUIRE(storage.requests().size() == 1);
  CHECK_THAT(storage.requests()[0], !ContainsSubstring("hf_example"));
}

TEST_CASE("A failed download names the cause and leaves no file") {
  FakeHub hub;
  hub.get = file_answer(abc_sha256, "abd");
  hub.check_refused("wrong checksum");
  hub.get = file_answer(abc_sha256, "ab");
  hub.check_refused("only 2 of 3 bytes");
  hub.get = file_answer(abc_sha256, "abcd");
  hub.check_refused("more than the 3 bytes");
  hub.get = hub.head.substr(0, hub.head.size() - 1);
  hub.check_refused("cannot download");
  hub.head = http_response(404);
  hub.check_refused("no such model");
  hub.head = http_response(401);
  hub.check_refused("HF_TOKEN");
  hub.head = http_response(200, "", "<html>Sign in to this network</html>");
  hub.check_refused("did not answer as a model hub");
  hub.head = http_response(302, "Location: /again\r\n");
  hub.check_refused("more than 10 times");
  hub.settings.offline = true;
  hub.check_refused("HF_HUB_OFFLINE");
}

TEST_CASE("An exception from the progress callback stops a download") {
  const FakeHub hub;
  CHECK_THROWS_AS(hub.fetch([](const Progress&) { throw std::range_error("stop"); }), std::range_error);
  CHECK(fs::is_empty(hub.model / "blobs"));
}

TEST_CASE("Neither a name nor the server can choose a path") {
  FakeHub hub;
  for (const char* name : {"../name", "a/b/c", "/name", "owner/", "a--b/c", "owner/name?x", ""})
    CHECK_THROWS_AS(io::hub_file(name, "file", {}, hub.settings), InvalidArgument);
  for (const char* file : {"../file", "/file", "a/../../b", "a%2Fb", ""})
    CHECK_THROWS_AS(io::hub_file("owner/name", file, {}, hub.settings), InvalidArgument);
  CHECK(hub.server.requests().empty());
  hub.head = file_answer("../../../" + std::string(55, 'a'), "abc");
  hub.check_refused("did not answer as a model hub");
  hub.head = file_answer(abc_sha256, "abc", "../../../" + std::string(31, 'a'));
  hub.check_refused("did not answer as a model hub");
  hub.head = http_response(302, "Location: file://" + (hub.folder / "local").string() + "\r\n");
  hub.check_refused("only http:// and https://");
  hub.settings.token = "a\r\nOther: header";
  CHECK_THROWS_AS(hub.fetch(), InvalidArgument);
}

TEST_CASE("Weights may be a file or a folder, and a mistyped path is never downloaded") {
  const FakeHub hub;
  const auto resolve = [&](const std::string& name) { return io::resolve_weights(name, {}, hub.settings); };
  const fs::path file = hub.folder.write("owner/mine/model.safetensors", "local"), before = fs::current_path();
  fs::current_path(hub.folder.path());
  CHECK(resolve(file) == file);
  CHECK(resolve("owner/mine") == "owner/mine/model.safetensors");
  for (const char* typo :
       {"owner", "owner/name", "wieghts/net.safetensors", "a/b.PTH", "./name", "~/name", "a/b/c", "x", ""})
    CHECK_THROWS_AS(resolve(typo), io::IoError);
  CHECK(hub.server.requests().empty());
  CHECK(read_file(resolve("hf://owner/name")) == "abc");
  fs::current_path(before);
}

TEST_CASE("Hub settings follow the environment, the most specific variable first") {
  const ScopedVariable home("HOME", "/home"), xdg("XDG_CACHE_HOME", ""), hf("HF_HOME", ""), cache("HF_HUB_CACHE", ""),
      legacy("HUGGINGFACE_HUB_CACHE", ""), endpoint("HF_ENDPOINT", "https://mirror.example"),
      token("HF_TOKEN", "hf_example\n"), offline("HF_HUB_OFFLINE", "True");
  const auto settings = io::HubSettings::from_environment();
  CHECK(settings.cache == "/home/.cache/huggingface/hub");
  CHECK(settings.endpoint == "https://mirror.example");
  CHECK(settings.token == "hf_example");
  CHECK(settings.offline);
  const auto cache_with = [](const char* name, const char* value) {
    ::setenv(name, value, 1);
    return io::HubSettings::from_environment().cache;
  };
  CHECK(cache_with("XDG_CACHE_HOME", "/xdg") == "/xdg/huggingface/hub");
  CHECK(cache_with("HF_HOME", "~/hf") == "/home/hf/hub");
  CHECK(cache_with("HF_HUB_CACHE", "/models") == "/models");
}

}  // namespace
}  // namespace slant::test
