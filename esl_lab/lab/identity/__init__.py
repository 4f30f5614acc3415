"""What a run depends on: its resolved settings, the contents of what it reads, and the library's behaviour.

Run reuse, caches, studies, result files and DVC all ask this package whether two runs are the same.
"""
