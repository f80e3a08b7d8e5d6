"""The running program: its signals, imports, threads and progress."""
