// The input is a kfdtest.exclude.
#include "suite/kfd_exclude.hpp"

#include "model/error.hpp"
#include "targets.hpp"
#include "text/name_filter.hpp"

namespace sanrun::fuzz {

void kfd_exclude(std::string_view input) {
  try {
    const KfdExclude exclude(input, "kfdtest.exclude");
    const std::string key = exclude.first_known({"gfx942", "aldebaran"});
    const std::string filter = exclude.filter_for(key, false);
    NameFilter(filter).selects("KFDMemoryTest.MMBench");
    require(exclude.filter_for(key, true).starts_with(filter), "the upstream driver only adds to a filter");
  } catch (const UsageError& error) {
    require(std::string_view(error.what()).starts_with("kfdtest.exclude:"), "an error names the file");
  }
}

}  // namespace sanrun::fuzz
