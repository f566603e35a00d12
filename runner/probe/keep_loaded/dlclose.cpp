// Preloaded where leaks are named, so that a leak's stack still has the names of a library that the test
// closed.
extern "C" __attribute__((visibility("default"))) int dlclose(void* /*handle*/) { return 0; }
