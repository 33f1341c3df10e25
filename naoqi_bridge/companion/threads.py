"""The companion's threads: starting them, waking them, their reports, and their end."""

import json
import os
import threading

from .session import plain


class Alarm(object):
    """Wakes one thread. It is a bare lock, since Python 2's Event is written in Python and costs more."""

    def __init__(self):
        self._lock = threading.Lock()
        self._lock.acquire()
        self.wait = self._lock.acquire  # without a timeout, for which Python 2 would poll

    def ring(self):
        try:
            self._lock.release()
        except threading.ThreadError:
            pass  # it has rung already


class Threads(object):
    """Runs work on threads. When any of it fails, that is reported and `failures` becomes readable."""

    def __init__(self):
        self.are_ending = False
        self.failures, self._failure_signal = os.pipe()
        self._report_lock = threading.Lock()
        self._awaited, self._alarms = [], []

    def report(self, **news):
        line = (json.dumps(news) + "\n").encode("ascii")
        with self._report_lock:
            try:
                os.write(2, line)
            except OSError:
                pass  # the runtime has died, and there is still a walk to stop

    def start(self, work, *arguments):
        def guarded():
            try:
                work(*arguments)
            except Exception as error:
                if not self.are_ending:
                    self.report(link="NAOqi was lost (%s)" % plain(error))
                os.write(self._failure_signal, b"!")

        thread = threading.Thread(target=guarded)
        thread.daemon = True
        thread.start()
        return thread

    def start_awaited(self, patience, work, *arguments):
        """Starts work that `end` waits for, for at most `patience` seconds."""
        self._awaited.append((self.start(work, *arguments), patience))

    def alarm(self):
        self._alarms.append(Alarm())
        return self._alarms[-1]

    def rounds(self, alarm):
        """Yields once at first, whenever the alarm rings, and once more after the end has begun."""
        while True:
            is_last = self.are_ending
            yield
            if is_last:
                return
            alarm.wait()

    def end(self):
        self.are_ending = True
        for alarm in self._alarms:
            alarm.ring()
        for thread, patience in self._awaited:
            thread.join(patience)
