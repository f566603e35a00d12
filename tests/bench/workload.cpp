// The benchmark's test binary. EXECUTABLE.workload holds lines of "KEY NUMBER" that say what its tests do.
// It logs each launch as one byte of EXECUTABLE.launches.
#include <gtest/gtest.h>

#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <map>
#include <memory>
#include <string>
#include <thread>
#include <vector>

namespace {

constexpr int tests_per_suite = 1000;

struct Workload {
  std::map<std::string, int> numbers;
  std::map<int, std::string> bugs;  // by test
};

Workload workload;
void* volatile escaped;

void read_workload(const std::string& path) {
  std::ifstream file(path);
  std::string key;
  for (int number = 0; file >> key >> number;) {
    if (key.rfind("bug:", 0) == 0) {
      workload.bugs[number] = key.substr(4);
    } else {
      workload.numbers[key] = number;
    }
  }
}

void sleep_for(int milliseconds) {
  if (milliseconds > 0) std::this_thread::sleep_for(std::chrono::milliseconds(milliseconds));
}

void allocate(int count) {
  std::vector<std::unique_ptr<char[]>> blocks;
  blocks.reserve(static_cast<std::size_t>(count));
  for (int index = 0; index < count; ++index) {
    blocks.push_back(std::make_unique<char[]>(16 + (static_cast<std::size_t>(index) % 32 * 8)));
    escaped = blocks.back().get();
  }
}

void flood() {
  const std::string line = std::string(999, 'x') + '\n';
  std::puts("the first line");
  for (int index = 0; index < 1'000'000; ++index) std::fputs(line.c_str(), stdout);
  std::puts("the last line");
}

// NOLINTBEGIN(clang-analyzer-*): the bugs are the point
[[gnu::noinline]] void commit(const std::string& bug) {
  if (bug == "flood") flood();
  if (bug == "fail" || bug == "flood") ADD_FAILURE() << "planted failure";
  if (bug == "abort") std::abort();
  escaped = new int[16]();
  if (bug == "overflow") static_cast<int*>(escaped)[16] = 1;
  if (bug != "leak") delete[] static_cast<int*>(escaped);
  if (bug == "use-after-free") static_cast<int*>(escaped)[0] = 1;
  escaped = nullptr;
  if (bug == "null") static_cast<int*>(escaped)[0] = 1;
}
// NOLINTEND(clang-analyzer-*)

class WorkloadTest : public testing::Test {
 public:
  explicit WorkloadTest(int index) : index_(index) {}

 private:
  void TestBody() override {
    static const int milliseconds = workload.numbers["test_ms"];
    static const int allocations = workload.numbers["allocations"];
    sleep_for(milliseconds);
    allocate(allocations);
    if (const auto bug = workload.bugs.find(index_); bug != workload.bugs.end()) commit(bug->second);
  }

  int index_;
};

class SlowEnvironment : public testing::Environment {
  void SetUp() override { sleep_for(workload.numbers["environment_ms"]); }
};

void register_tests() {
  const int count = workload.numbers["tests"];
  const auto name_length = static_cast<std::size_t>(workload.numbers["name_length"]);
  for (int index = 0; index < count; ++index) {
    const std::string suite = "Suite" + std::to_string(index / tests_per_suite);
    std::string name = "Test" + std::to_string(index);
    if (name_length > 0) name.resize(name_length - suite.size() - 1, '_');
    testing::RegisterTest(suite.c_str(), name.c_str(), nullptr, nullptr, __FILE__, __LINE__,
                          [index] { return new WorkloadTest(index); });
  }
}

}  // namespace

int main(int argc, char** argv) {
  const std::string executable = std::filesystem::read_symlink("/proc/self/exe");
  std::ofstream(executable + ".launches", std::ios::app) << '.';
  read_workload(executable + ".workload");
  register_tests();
  testing::InitGoogleTest(&argc, argv);
  testing::AddGlobalTestEnvironment(new SlowEnvironment);
  sleep_for(workload.numbers["main_ms"]);
  return RUN_ALL_TESTS();
}
