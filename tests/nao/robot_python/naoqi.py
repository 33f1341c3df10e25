"""A stand-in for the robot's `naoqi` package, which is not published, over the maker's libqi for Python 2.7.

It keeps the habits of ALProxy: one broker for all proxies, no unicode, and images as lists with a `str`.
"""

import threading

import qi

_sessions, _lock = {}, threading.Lock()


def _refuse_unicode(value):
    if isinstance(value, type(b"".decode())):
        raise RuntimeError("conversion failure from unicode: %r" % value)
    for each in value if isinstance(value, (list, tuple)) else ():
        _refuse_unicode(each)


class ALProxy(object):
    def __init__(self, name, host, port):
        _refuse_unicode([name, host])
        with _lock:
            if (host, port) not in _sessions:
                session = qi.Session()
                session.connect("tcp://%s:%d" % (host, port))
                _sessions[host, port] = session
        self._service = _sessions[host, port].service(name)

    def __getattr__(self, method):
        def call(*arguments):
            _refuse_unicode(arguments)
            result = getattr(self._service, method)(*arguments)
            if method == "getImageRemote":
                return list(result[:6]) + [bytes(result[6])] + list(result[7:]) if result[0] else None
            return result

        return call
