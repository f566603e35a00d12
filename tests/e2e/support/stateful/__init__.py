"""Seeded suites whose tests share state, run by the real sanrun and judged by the fixture's own log."""
