"""Observe a task on Linux, with ptrace and a seccomp filter.

These modules run in a worker process that starts with `python -I -S`, so they import next to nothing.
"""
