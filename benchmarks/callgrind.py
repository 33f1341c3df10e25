"""Counts the instructions of a bundle's Python, from each call of getppid to the next."""

from collections import defaultdict

# The C library would otherwise pick string functions for this computer's processor.
HIDDEN = {"geode": "-SSE2,-SSSE3,-SSE4_1,-SSE4_2,-I686", "atom": "-SSE4_1,-SSE4_2"}


def python(bundle, output):
    """The command, to which Python's arguments are added."""
    valgrind = ["valgrind", "--quiet", "--tool=callgrind", "--dump-before=getppid", "--combine-dumps=yes"]
    valgrind += ["--separate-threads=yes", f"--callgrind-out-file={output}"]
    return [*valgrind, *plain_python(bundle)]


def plain_python(bundle):
    return [bundle / "lib/ld-linux.so.2", "--library-path", bundle / "lib", bundle / "libexec/python3.11"]


def environment(cpu):
    return {"GLIBC_TUNABLES": f"glibc.cpu.hwcaps={HIDDEN[cpu]}"}


def counts_by_thread(output):
    """The main thread's come first."""
    threads = defaultdict(list)
    with output.open() as lines:
        for line in lines:
            if line.startswith("thread:"):
                thread = int(line.split()[1])
            elif line.startswith("totals:"):
                threads[thread].append(int(line.split()[1]))
    return [threads[number] for number in sorted(threads)]
