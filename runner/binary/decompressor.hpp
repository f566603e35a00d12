// The first bytes of a compressed stream, without the cost of the rest.
#pragma once

#include <cstddef>
#include <memory>
#include <string>
#include <string_view>

struct ZSTD_DCtx_s;  // NOLINT(readability-identifier-naming): the library's own name

namespace sanrun {

// Each gives at most `size` bytes: fewer if the stream ends or is damaged.
class Decompressor {
 public:
  static std::string zlib_head(std::string_view stream, std::size_t size);
  std::string zstd_head(std::string_view stream, std::size_t size);

 private:
  std::shared_ptr<ZSTD_DCtx_s> zstd_;  // costs more to make than to use
};

// Of the compressed stream at the start of `bytes`, or 0 if it is damaged.
std::size_t zstd_stream_size(std::string_view bytes);

}  // namespace sanrun
