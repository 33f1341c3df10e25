"""Writes msgpack in a fifth of the library's instructions, for what is sent and recorded in every tick."""

from cpython.buffer cimport PyBUF_SIMPLE, PyBuffer_Release, PyObject_GetBuffer
from cpython.bytes cimport PyBytes_FromStringAndSize
from cpython.long cimport PyLong_AsLongLongAndOverflow
from cpython.mem cimport PyMem_Free, PyMem_Realloc
from cpython.unicode cimport PyUnicode_AsUTF8AndSize
from libc.stdint cimport uint8_t, uint64_t
from libc.string cimport memcpy

cdef extern from *:
    uint64_t highest_first "__builtin_bswap64"(uint64_t number)  # on little-endian CPUs, as vision_rows.h requires

cdef enum:
    MAX_DEPTH = 256
    FIXED_MAP = 0x80, FIXED_ARRAY = 0x90, FIXED_TEXT = 0xA0, NIL = 0xC0, FALSE = 0xC2, TRUE = 0xC3
    BINARY = 0xC6, DOUBLE = 0xCB, UNSIGNED = 0xCF, INTEGER = 0xD3, TEXT = 0xDB, ARRAY = 0xDD, MAP = 0xDF

cdef struct Output:
    uint8_t *data
    size_t size, room


cdef inline uint8_t *extend(Output *out, size_t size) except NULL:
    cdef void *grown
    if out.size + size > out.room:
        grown = PyMem_Realloc(out.data, 2 * (out.size + size) + 4096)
        if grown == NULL:
            raise MemoryError()
        out.data, out.room = <uint8_t *>grown, 2 * (out.size + size) + 4096
    out.size += size
    return out.data + out.size - size


cdef inline int put(Output *out, int tag, uint64_t number, int width) except -1:
    """The tag, then the number in `width` bytes, highest first."""
    cdef uint8_t *at = extend(out, 1 + width)
    at[0] = tag
    number = highest_first(number)
    memcpy(at + 1, <uint8_t *>&number + 8 - width, width)
    return 0


cdef inline int put_length(Output *out, Py_ssize_t length, int short_tag, int short_limit, int tag) except -1:
    if length >> 31:
        raise ValueError("too large for msgpack")
    return put(out, short_tag | length, 0, 0) if length < short_limit else put(out, tag, length, 4)


cdef int put_value(Output *out, value, convert, int depth) except -1:
    cdef double number
    cdef uint64_t bits
    cdef long long whole
    cdef int overflow = 0
    cdef Py_ssize_t length
    cdef const char *text
    cdef Py_buffer view
    if depth > MAX_DEPTH:
        raise ValueError(f"nested more than {MAX_DEPTH} deep")
    if value is None or value is True or value is False:
        return put(out, NIL if value is None else TRUE if value is True else FALSE, 0, 0)
    if isinstance(value, tuple):
        put_length(out, len(<tuple>value), FIXED_ARRAY, 16, ARRAY)
        for item in <tuple>value:
            put_value(out, item, convert, depth + 1)
    elif isinstance(value, str):
        try:
            text = PyUnicode_AsUTF8AndSize(value, &length)
        except UnicodeEncodeError:
            return put_value(out, value.encode(errors="replace").decode(), convert, depth)
        put_length(out, length, FIXED_TEXT, 32, TEXT)
        memcpy(extend(out, length), text, length)
    elif isinstance(value, int):
        whole = PyLong_AsLongLongAndOverflow(value, &overflow)
        if overflow > 0 and not value >> 64:
            return put(out, UNSIGNED, value, 8)
        if overflow:
            return put_value(out, convert(value), convert, depth + 1)
        return put(out, whole, 0, 0) if 0 <= whole < 128 else put(out, INTEGER, <uint64_t>whole, 8)
    elif isinstance(value, list):
        put_value(out, tuple(value), convert, depth)
    elif isinstance(value, dict):
        items = dict(value)  # `convert` may change the original
        put_length(out, len(items), FIXED_MAP, 16, MAP)
        for key, item in items.items():
            put_value(out, key, convert, depth + 1)
            put_value(out, item, convert, depth + 1)
    elif type(value) is memoryview or isinstance(value, bytes):
        PyObject_GetBuffer(value, &view, PyBUF_SIMPLE)
        try:
            put_length(out, view.len, 0, 0, BINARY)
            memcpy(extend(out, view.len), view.buf, view.len)
        finally:
            PyBuffer_Release(&view)
    elif isinstance(value, float):
        number = value
        memcpy(&bits, &number, 8)
        put(out, DOUBLE, bits, 8)
    else:
        put_value(out, convert(value), convert, depth + 1)
    return 0


def pack(value, convert):
    """`convert(value)` gives a stand-in for anything that msgpack has no type for."""
    cdef Output out = Output(NULL, 0, 0)
    try:
        put_value(&out, value, convert, 0)
        return PyBytes_FromStringAndSize(<char *>out.data, out.size)
    finally:
        PyMem_Free(out.data)
