// Runs the cycle in a process of its own, which outlives the runtime for as long as it takes to stand still.
// It is forked from a process with threads, so it must never allocate memory or touch Python.
#pragma once

#include <dirent.h>
#include <poll.h>
#include <sched.h>
#include <signal.h>
#include <sys/prctl.h>
#include <sys/syscall.h>
#include <time.h>

#include <cstdlib>

#include "cycle.hpp"

namespace touchline::darwin {

constexpr char PROCESS_NAME[] = "touchline-cycle";

inline double monotonic() {
    timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + time.tv_nsec * 1e-9;
}

// The runtime's sockets and the lock on its store must end with the runtime.
inline void close_all_files_but(int kept) {
    const int folder = open("/proc/self/fd", O_RDONLY | O_DIRECTORY);
    alignas(dirent64) char entries[2048];
    for (long size; (size = syscall(SYS_getdents64, folder, entries, sizeof entries)) > 0;) {
        for (long at = 0; at < size; at += reinterpret_cast<dirent64*>(entries + at)->d_reclen) {
            const int file = std::atoi(reinterpret_cast<dirent64*>(entries + at)->d_name);
            if (file != kept && file != folder) close(file);
        }
    }
    close(folder);
}

// `lifeline` is a pipe whose other end closes when the runtime ends, however it ends.
[[noreturn]] inline void run_until_orphaned(Cycle& cycle, int lifeline) {
    constexpr double BUS_TIME = 0.006;  // s for the requests and their replies, which must not be talked over
    close_all_files_but(lifeline);
    // Ctrl-C and a service manager signal the whole group, and the runtime needs the cycle to sit down.
    sigset_t signals;
    sigfillset(&signals);
    sigprocmask(SIG_BLOCK, &signals, nullptr);
    setsid();
    prctl(PR_SET_NAME, PROCESS_NAME);
    const sched_param priority{30};
    sched_setscheduler(0, SCHED_FIFO, &priority);  // `touchline doctor` says if this was refused

    cycle.port().open();  // at once, since it may be taking over in mid-step
    bool orphaned = false;
    for (double due = monotonic(); !orphaned || !cycle.is_at_rest();) {
        const double now = monotonic();
        if (now > due + PERIOD / 2) cycle.note_lateness();
        cycle.step(now, !orphaned);
        due = std::max(due + PERIOD, monotonic() + BUS_TIME);
        for (double rest; (rest = due - monotonic()) > 0;) {
            const timespec timeout{0, long(rest * 1e9)};
            pollfd end{orphaned ? -1 : lifeline, POLLIN, 0};
            orphaned |= ppoll(&end, 1, &timeout, nullptr) > 0;
        }
    }
    _exit(0);
}

}  // namespace touchline::darwin
