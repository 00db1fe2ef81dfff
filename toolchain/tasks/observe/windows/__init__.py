"""Observe a task on Windows, as its debugger, with a breakpoint on each system call that names a file."""
