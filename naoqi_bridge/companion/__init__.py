"""The process that makes every NAOqi call, under the robot's Python 2.7 or under Python 3 with `qi`.

Its one argument is its settings, as a Python literal. Orders arrive on standard input, reports leave
as lines of JSON on standard error, and frames cross in shared memory. It ends when its input does. It never
reconnects: after an error it ends, and is started again.

Python 2.7 cannot import the rest of touchline, so these files import only each other, by relative names.
"""
