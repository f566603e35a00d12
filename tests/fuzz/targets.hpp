// The fuzz targets, and what they share. A target returns for any input: an exception that leaves it, a
// broken promise and a sanitizer's report are all finds.
#pragma once

#include <filesystem>
#include <string>
#include <string_view>
#include <vector>

namespace sanrun::fuzz {

void bundles(std::string_view input);
void events(std::string_view input);
void journal(std::string_view input);
void kfd_exclude(std::string_view input);
void listings(std::string_view input);
void reports(std::string_view input);
void suppressions(std::string_view input);

// A journal with one value or line changed.
std::string edit_journal(std::string_view input, unsigned seed);

// Aborts with `promise` unless it holds.
void require(bool holds, std::string_view promise);

// Cuts `bytes` at places that depend on the bytes alone, so that a find repeats.
std::vector<std::string_view> in_pieces(std::string_view bytes);

// A folder with nothing in it, until the next call.
std::filesystem::path empty_folder();

}  // namespace sanrun::fuzz
