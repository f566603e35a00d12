#include <fmt/core.h>
#include <zlib.h>
#include <zstd.h>

#include <algorithm>
#include <cstdint>
#include <limits>
#include <memory>
#include <new>
#include <optional>
#include <vector>

#include "binary/offload.hpp"
#include "text/strings.hpp"

namespace sanrun {
namespace {

constexpr std::string_view plain_bundle_magic = "__CLANG_OFFLOAD_BUNDLE__";
constexpr std::string_view compressed_bundle_magic = "CCOB";
constexpr std::size_t usual_table_size = 2048;  // about 30 targets
constexpr std::size_t largest_table_size = 65536;

struct BundleEntry {
  std::uint64_t offset;  // of the code, from the start of the bundle
  std::uint64_t size;
  std::uint64_t id_size;
};

struct BundleTable {
  std::vector<std::string> targets;
  std::uint64_t bundle_size = 0;
};

// "hipv4-amdgcn-amd-amdhsa--gfx10-3-generic": the target holds dashes too.
std::optional<std::string_view> target_in_bundle_id(std::string_view id) {
  if (const auto dash = id.find("-gfx"); dash != std::string_view::npos) return id.substr(dash + 1);
  if (contains(id, "spirv")) return "amdgcnspirv";
  return std::nullopt;
}

std::optional<BundleTable> read_bundle_table(std::string_view head) {
  head = head.substr(0, largest_table_size);
  std::string_view rest = head;
  if (!consume(rest, plain_bundle_magic)) return std::nullopt;
  const auto count = take_record<std::uint64_t>(rest);
  if (!count) return std::nullopt;
  BundleTable table;
  for (std::uint64_t index = 0; index < *count; ++index) {
    const auto entry = take_record<BundleEntry>(rest);
    if (!entry || entry->id_size > rest.size()) return std::nullopt;
    if (entry->size > std::numeric_limits<std::uint64_t>::max() - entry->offset) return std::nullopt;
    const std::string_view id = rest.substr(0, entry->id_size);
    rest.remove_prefix(id.size());
    table.bundle_size = std::max(table.bundle_size, entry->offset + entry->size);
    if (id.starts_with("host-")) continue;
    const auto target = target_in_bundle_id(id);
    if (!target) return std::nullopt;
    table.targets.emplace_back(*target);
  }
  table.bundle_size = std::max<std::uint64_t>(table.bundle_size, head.size() - rest.size());
  return table;
}

// These two give the first bytes without the cost of the rest: fewer than `size` if the stream ends or is
// damaged.
std::string zlib_head(std::string_view stream, std::size_t size) {
  std::string head(size, '\0');
  uLongf written = size;
  // A full buffer counts as an error, but keeps what was written.
  ::uncompress(reinterpret_cast<Bytef*>(head.data()), &written, reinterpret_cast<const Bytef*>(stream.data()),
               stream.size());
  head.resize(written);
  return head;
}

std::string zstd_head(std::string_view stream, std::size_t size, ZSTD_DCtx* context) {
  ZSTD_DCtx_reset(context, ZSTD_reset_session_only);
  std::string head(size, '\0');
  ZSTD_inBuffer input{stream.data(), stream.size(), 0};
  ZSTD_outBuffer output{head.data(), head.size(), 0};
  ZSTD_decompressStream(context, &output, &input);
  head.resize(output.pos);
  return head;
}

struct CompressedHeader {
  std::uint16_t version = 0;
  bool is_zstd = false;
  std::size_t size = 0;
  std::uint64_t bundle_size = 0;  // version 1 does not say
};

std::optional<CompressedHeader> read_compressed_header(std::string_view bytes) {
  if (!consume(bytes, compressed_bundle_magic)) return std::nullopt;
  const std::uint16_t version = take_record<std::uint16_t>(bytes).value_or(0);
  const auto method = take_record<std::uint16_t>(bytes);
  if (!method || *method > 1) return std::nullopt;
  const bool is_zstd = *method == 1;
  if (version == 1) return CompressedHeader{version, is_zstd, 20};
  if (version == 2)
    return CompressedHeader{version, is_zstd, 24, take_record<std::uint32_t>(bytes).value_or(0)};
  if (version == 3)
    return CompressedHeader{version, is_zstd, 32, take_record<std::uint64_t>(bytes).value_or(0)};
  return std::nullopt;
}

// A zlib stream shows its end only to those who decompress it, so look for the next bundle instead.
std::size_t size_of_version_one(std::string_view bytes, const CompressedHeader& header) {
  if (bytes.size() <= header.size) return 0;
  if (header.is_zstd) {
    const std::size_t size = ZSTD_findFrameCompressedSize(&bytes[header.size], bytes.size() - header.size);
    return header.size + (ZSTD_isError(size) != 0 ? 0 : size);
  }
  std::size_t next = bytes.find(compressed_bundle_magic, 1);
  while (next != std::string_view::npos && !read_compressed_header(bytes.substr(next))) {
    next = bytes.find(compressed_bundle_magic, next + 1);
  }
  return std::min({next, bytes.substr(0, next).find(plain_bundle_magic), bytes.size()});
}

std::optional<BundleTable> read_compressed_table(std::string_view bytes, ZSTD_DCtx* zstd) {
  const std::optional<CompressedHeader> header = read_compressed_header(bytes);
  if (!header) return std::nullopt;
  const std::uint64_t bundle_size =
      header->version == 1 ? size_of_version_one(bytes, *header) : header->bundle_size;
  if (bundle_size < header->size || bundle_size > bytes.size()) return std::nullopt;
  const std::string_view stream = bytes.substr(header->size, bundle_size - header->size);
  for (const std::size_t size : {usual_table_size, largest_table_size}) {
    auto table = read_bundle_table(header->is_zstd ? zstd_head(stream, size, zstd) : zlib_head(stream, size));
    if (!table) continue;
    table->bundle_size = bundle_size;
    return table;
  }
  return std::nullopt;
}

}  // namespace

OffloadTargets targets_in_bundles(std::string_view section) {
  if (section.empty()) return {.problem = "the section .hip_fatbin is empty"};
  OffloadTargets found;
  // It costs more to make than to use.
  const std::shared_ptr<ZSTD_DCtx> zstd(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!zstd) throw std::bad_alloc();
  for (std::size_t start = 0; start != std::string_view::npos;) {
    const std::string_view bytes = section.substr(start);
    const auto table = bytes.starts_with(compressed_bundle_magic) ? read_compressed_table(bytes, zstd.get())
                                                                  : read_bundle_table(bytes);
    if (!table || table->bundle_size > bytes.size()) {
      found.problem =
          fmt::format("the bundle at byte {} of .hip_fatbin is damaged or of an unknown format", start);
      break;
    }
    found.targets.insert(table->targets.begin(), table->targets.end());
    start = section.find_first_not_of('\0', start + table->bundle_size);
  }
  return found;
}

}  // namespace sanrun
