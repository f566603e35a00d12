"""What the end-to-end tests share: `builder` compiles real test binaries, `runner` runs sanrun on them."""
