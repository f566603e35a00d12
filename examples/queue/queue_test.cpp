// Tests that share state, for docs/first-run.md and docs/flaky-tests.md.
#include <gtest/gtest.h>

namespace {

bool is_locked = false;
int capacity = 8;
int calls = 0;

TEST(Lock, StartsOpen) { EXPECT_FALSE(is_locked); }

TEST(Lock, TimesOut) {
  is_locked = true;
  FAIL() << "no answer";  // Planted: leaves the lock held.
}

TEST(Lock, IsFree) { EXPECT_FALSE(is_locked); }

TEST(Queue, StartsWithRoom) { EXPECT_EQ(capacity, 8); }

TEST(Queue, Grows) { EXPECT_GT(capacity + 1, capacity); }

TEST(Queue, Shrinks) { capacity = 0; }  // Planted: never restored.

// Planted: stands for a race that is lost once in a hundred times.
TEST(Worker, Drains) { EXPECT_NE(++calls % 100, 0) << "one item is left"; }

}  // namespace
