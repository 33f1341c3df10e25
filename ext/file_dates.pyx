"""Tells whether files have changed, without the cost of making an `os.stat` result for each."""

from cpython.bytes cimport PyBytes_AS_STRING, PyBytes_AsString, PyBytes_FromStringAndSize
from libc.stdint cimport int64_t
from posix.time cimport timespec

cdef extern from "<sys/stat.h>" nogil:
    """
    #ifdef __APPLE__
    #define st_ctim st_ctimespec
    #endif
    """
    struct Status "stat":
        int64_t st_ino
        timespec st_ctim
    int stat(const char *path, Status *found)


def dates_of(tuple paths not None):
    """Bytes that differ once a file at one of these encoded paths is made, changed, replaced or removed."""
    dates = PyBytes_FromStringAndSize(NULL, 3 * sizeof(int64_t) * len(paths))
    cdef int64_t *date = <int64_t *>PyBytes_AS_STRING(dates)
    cdef const char *name
    cdef Status found
    for path in paths:
        name = PyBytes_AsString(path)
        with nogil:  # a disk may take its time
            if stat(name, &found) == 0:
                date[0], date[1], date[2] = found.st_ino, found.st_ctim.tv_sec, found.st_ctim.tv_nsec
            else:
                date[0] = date[1] = date[2] = 0
        date += 3
    return dates
