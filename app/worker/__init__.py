"""The engine runs in a worker process, so that it can be stopped and its crash is survived.

That also keeps torch and FAISS apart, whose OpenMP runtimes crash together on Windows and macOS.
"""
