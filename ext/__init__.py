"""Compiled kernels. They take and return plain buffers and import nothing else of ours."""
