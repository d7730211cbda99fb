"""What an author registers with: `Api`, hooks, the editor wrapper, entries, settings and tools."""
