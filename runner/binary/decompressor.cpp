#include "binary/decompressor.hpp"

#include <zlib.h>
#include <zstd.h>

#include <new>

namespace sanrun {

std::string Decompressor::zlib_head(std::string_view stream, std::size_t size) {
  std::string head(size, '\0');
  uLongf written = size;
  // A full buffer counts as an error, but keeps what was written.
  ::uncompress(reinterpret_cast<Bytef*>(head.data()), &written, reinterpret_cast<const Bytef*>(stream.data()),
               stream.size());
  head.resize(written);
  return head;
}

std::string Decompressor::zstd_head(std::string_view stream, std::size_t size) {
  if (!zstd_) zstd_.reset(ZSTD_createDCtx(), ZSTD_freeDCtx);
  if (!zstd_) throw std::bad_alloc();
  ZSTD_DCtx_reset(zstd_.get(), ZSTD_reset_session_only);
  std::string head(size, '\0');
  ZSTD_inBuffer input{stream.data(), stream.size(), 0};
  ZSTD_outBuffer output{head.data(), head.size(), 0};
  ZSTD_decompressStream(zstd_.get(), &output, &input);
  head.resize(output.pos);
  return head;
}

std::size_t zstd_stream_size(std::string_view bytes) {
  const std::size_t size = ZSTD_findFrameCompressedSize(bytes.data(), bytes.size());
  return ZSTD_isError(size) != 0 ? 0 : size;
}

}  // namespace sanrun
