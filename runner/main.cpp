#include "cli/dispatch.hpp"

int main(int argc, char** argv) { return sanrun::dispatch({argv + 1, argv + argc}); }
