/* Preloaded into a process, this appends the size of each copy of a page or more to the file $COPIES. */

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>

void *__memmove_chk(void *to, const void *from, size_t size, size_t room); /* glibc's, by another name */

void *memmove(void *to, const void *from, size_t size) {
    static int log = -1;
    if (size >= 4096) {
        if (log < 0) log = open(getenv("COPIES"), O_WRONLY | O_APPEND | O_CREAT, 0600);
        dprintf(log, "%zu\n", size);
    }
    return __memmove_chk(to, from, size, size);
}

void *memcpy(void *to, const void *from, size_t size) { return memmove(to, from, size); }
