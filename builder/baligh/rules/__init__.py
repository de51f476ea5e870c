"""Rules propose claims generously, and small trained networks decide which stand. docs/rules.md explains it."""
