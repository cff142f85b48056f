"""The figures of docs/performance.md, and the manual's other costs."""
