"""The pi host. Nothing outside this package knows how pi behaves."""
