// The functions that the compiler and string_view call by name. These copies are local to the probe, so
// that no call reaches a sanitizer's interceptor.
#include <cstddef>

extern "C" {

void* memcpy(void* to, const void* from, std::size_t size) noexcept {
  for (std::size_t at = 0; at < size; ++at) static_cast<char*>(to)[at] = static_cast<const char*>(from)[at];
  return to;
}

void* memset(void* to, int byte, std::size_t size) noexcept {
  for (std::size_t at = 0; at < size; ++at) static_cast<char*>(to)[at] = static_cast<char>(byte);
  return to;
}

int memcmp(const void* left, const void* right, std::size_t size) noexcept {
  for (std::size_t at = 0; at < size; ++at) {
    const int difference =
        static_cast<const unsigned char*>(left)[at] - static_cast<const unsigned char*>(right)[at];
    if (difference != 0) return difference;
  }
  return 0;
}

int bcmp(const void* left, const void* right, std::size_t size) noexcept { return memcmp(left, right, size); }

const void* memchr(const void* bytes, int byte, std::size_t size) noexcept {
  for (std::size_t at = 0; at < size; ++at) {
    const char* place = static_cast<const char*>(bytes) + at;
    if (*place == static_cast<char>(byte)) return place;
  }
  return nullptr;
}

std::size_t strlen(const char* text) noexcept {
  std::size_t size = 0;
  while (text[size] != '\0') ++size;
  return size;
}
}
