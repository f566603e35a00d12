// GCC's libubsan reads its options only at its first report, from a file in /proc, and then chooses where
// reports go. In a full descriptor table it finds none, and chooses stderr.
#pragma once

namespace sanrun::probe {

// Makes it do that now.
void start_gcc_ubsan(void* library);

}  // namespace sanrun::probe
