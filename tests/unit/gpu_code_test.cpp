#include <gtest/gtest.h>
#include <zlib.h>
#include <zstd.h>

#include <nlohmann/json.hpp>
#include <random>

#include "binary/offload.hpp"
#include "os/files.hpp"

namespace sanrun {
namespace {

using TargetSet = std::set<std::string>;

template <typename Number>
std::string bytes_of_number(std::size_t value) {
  const auto number = static_cast<Number>(value);
  return {reinterpret_cast<const char*>(&number), sizeof number};
}

std::string plain_bundle(const std::vector<std::string>& targets, std::size_t code_size = 4) {
  std::vector<std::string> ids = {"host-x86_64-unknown-linux-gnu-"};
  for (const std::string& target : targets) ids.push_back("hipv4-amdgcn-amd-amdhsa--" + target);
  const std::size_t code_start = 100 * ids.size();
  std::string bytes = "__CLANG_OFFLOAD_BUNDLE__" + bytes_of_number<std::uint64_t>(ids.size());
  for (const std::string& id : ids) {
    for (const std::size_t number : {code_start, code_size, id.size()}) {
      bytes += bytes_of_number<std::uint64_t>(number);
    }
    bytes += id;
  }
  bytes.resize(code_start);
  return bytes.append(code_size, 'c');
}

std::string compressed_bundle(const std::string& plain, unsigned version, bool is_zstd) {
  std::string stream(plain.size() + 1024, '\0');
  uLongf size = stream.size();
  if (is_zstd) {
    size = ZSTD_compress(stream.data(), stream.size(), plain.data(), plain.size(), 1);
  } else {
    compress(reinterpret_cast<Bytef*>(stream.data()), &size, reinterpret_cast<const Bytef*>(plain.data()),
             plain.size());
  }
  std::string bytes =
      "CCOB" + bytes_of_number<std::uint16_t>(version) + bytes_of_number<std::uint16_t>(is_zstd ? 1 : 0);
  if (version == 2) bytes += bytes_of_number<std::uint32_t>(24 + size);
  if (version == 3) bytes += bytes_of_number<std::uint64_t>(32 + size);
  bytes += version == 3 ? bytes_of_number<std::uint64_t>(plain.size())
                        : bytes_of_number<std::uint32_t>(plain.size());
  return bytes + "its hash" + stream.substr(0, size);
}

std::vector<std::string> in_every_format(const std::string& plain) {
  std::vector<std::string> bundles = {plain};
  for (const unsigned version : {1U, 2U, 3U}) {
    for (const bool is_zstd : {false, true}) bundles.push_back(compressed_bundle(plain, version, is_zstd));
  }
  return bundles;
}

TEST(OffloadBundle, OfAnyFormatFollowsAnyOther) {
  for (const std::string& first : in_every_format(plain_bundle({"gfx942:sramecc+:xnack-"}, 300000))) {
    for (const std::string& second : in_every_format(plain_bundle({"gfx10-3-generic", "amdgcnspirv"}))) {
      for (const std::size_t padding : {0U, 100U}) {
        const OffloadTargets found = targets_in_bundles(std::string(first).append(padding, '\0') + second);
        EXPECT_EQ(found.targets, (TargetSet{"amdgcnspirv", "gfx10-3-generic", "gfx942:sramecc+:xnack-"}));
        EXPECT_EQ(found.problem, "");
      }
    }
  }
}

TEST(OffloadBundle, HasALongTableReadUpToTheLimit) {
  std::vector<std::string> targets;
  while (targets.size() < 500) targets.push_back("gfx" + std::to_string(targets.size()));
  for (const std::string& bundle : in_every_format(plain_bundle(targets))) {
    EXPECT_EQ(targets_in_bundles(bundle).targets.size(), 500U);
  }
  targets.resize(2000, "gfx90a");
  for (const std::string& bundle : in_every_format(plain_bundle(targets))) {
    EXPECT_NE(targets_in_bundles(bundle).problem, "");
  }
}

TEST(OffloadBundle, IsDecompressedNoFurtherThanItsTable) {
  for (const bool is_zstd : {false, true}) {
    std::string bundle = compressed_bundle(plain_bundle({"gfx90a"}, 1U << 20U), 3, is_zstd);
    bundle.replace(bundle.size() - 12, 12, 12, '\xff');
    EXPECT_EQ(targets_in_bundles(bundle).targets, TargetSet{"gfx90a"});
  }
}

TEST(OffloadBundle, CutShortNeverPassesForOneWithFewerTargets) {
  for (const std::string& whole : in_every_format(plain_bundle({"gfx90a", "gfx942"}))) {
    for (std::size_t size = 0; size < whole.size(); ++size) {
      const OffloadTargets found = targets_in_bundles(whole.substr(0, size));
      EXPECT_TRUE(!found.problem.empty() || found.targets.size() == 2) << size;
    }
  }
}

TEST(OffloadBundle, KeepsWhatCameBeforeTheDamage) {
  const std::string good = plain_bundle({"gfx90a"});
  EXPECT_EQ(targets_in_bundles(good + compressed_bundle(good, 4, true)).problem,
            "the bundle at byte 204 of .hip_fatbin is damaged or of an unknown format");
  std::mt19937 random(1);
  for (const std::string& whole : in_every_format(plain_bundle({"gfx942"}))) {
    for (int round = 0; round < 200; ++round) {
      std::string damaged = whole;
      damaged[random() % damaged.size()] = static_cast<char>(random());
      EXPECT_TRUE(targets_in_bundles(good + damaged).targets.contains("gfx90a"));
    }
  }
}

std::string message_pack(const nlohmann::ordered_json& value) {
  std::string bytes;
  nlohmann::ordered_json::to_msgpack(value, bytes);
  return bytes;
}

class Kpack : public testing::Test {
 protected:
  void install(const std::string& target, const std::string& table) const {
    std::filesystem::create_directories(folder_.path() / "lib");
    std::filesystem::create_directories(folder_.path() / ".kpack");
    write_file(
        folder_.path() / ".kpack" / ("blas_" + target + ".kpack"),
        "KPAK" + bytes_of_number<std::uint32_t>(1) + bytes_of_number<std::uint64_t>(20) + "code" + table);
  }

  static std::string table_of(const std::string& target) {
    return message_pack({{"format_version", 1},
                         {"toc", {{"lib/libblas.so#0", {{"gfx_arches", {"nested"}}}}}},
                         {"gfx_arches", {target}},
                         {"other", {"text"}}});
  }

  OffloadTargets read() const {
    const std::string reference = message_pack(
        {{"kernel_name", "lib/libblas.so"}, {"kpack_search_paths", {"../.kpack/blas_@GFXARCH@.kpack"}}});
    return targets_in_kpacks(reference + std::string(7, '\0'), folder_.path() / "lib/libblas.so");
  }

 private:
  ScratchFolder folder_;
};

TEST_F(Kpack, HasTheTargetsOfTheInstalledArchives) {
  EXPECT_EQ(read().problem, "no kpack archive is installed at ../.kpack/blas_@GFXARCH@.kpack");
  for (const char* target : {"gfx942:xnack+", "gfx1100"}) install(target, table_of(target));
  EXPECT_EQ(read().targets, (TargetSet{"gfx1100", "gfx942:xnack+"}));
  EXPECT_EQ(read().problem, "");
}

TEST_F(Kpack, NamesADamagedArchive) {
  install("gfx1100", table_of("gfx1100"));
  const std::string whole = table_of("gfx942");
  const std::string endless_nesting(1U << 20U, '\x91');
  for (const std::string& table : {std::string(), whole.substr(0, whole.find("942")), endless_nesting}) {
    install("gfx942", table);
    EXPECT_EQ(read().targets, TargetSet{"gfx1100"});
    EXPECT_TRUE(read().problem.ends_with("/.kpack/blas_gfx942.kpack is not a readable kpack archive"));
  }
}

}  // namespace
}  // namespace sanrun
