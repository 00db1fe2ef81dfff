"""The Linux worker process that runs tasks, ends their whole process tree, and can observe them.

It starts with `python -I -S` and forks once for each task, so it imports next to nothing.
"""

# What a task did with a path, as bits. The first two hold only for the time before it wrote there.
LOOKED, READ, WROTE, READ_LATER = 1, 2, 4, 8
# It added to the file without emptying it. It made a call whose result tells that nothing was there.
APPENDED, FOUND_FREE = 16, 32
