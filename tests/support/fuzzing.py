"""Seeded damage to documents and to bytes."""

import copy

NUMBERS = [-1, 0, 1, 5, 2**40, 2**63 - 1, 2**64 - 1, 1e308, float("inf"), float("nan")]
TEXTS = ["", "start", "done(X)", "a1(X, Y)", "~nobody-here/x", "a\0b", "\N{SOCCER BALL}" * 300]
JUNK = [None, True, b"x", [], {}, *NUMBERS, *TEXTS]


def damaged(random, document, junk=JUNK):
    """A copy with one value, at any depth, removed or replaced."""
    document = node = copy.deepcopy(document)
    while True:
        key = random.choice(list(node) if isinstance(node, dict) else range(len(node)))
        if isinstance(node[key], (dict, list)) and node[key] and random.random() < 0.93:
            node = node[key]
            continue
        if random.random() < 0.2:
            del node[key]
        else:
            node[key] = random.choice([*junk, [junk], {"to": {}}])
        return document


def scrambled(random, data):
    """A copy with a few bytes changed, cut out, repeated or put in."""
    data = bytearray(data)
    for _ in range(random.randint(1, 3)):
        start = random.randrange(len(data) + 1)
        span = slice(start, start + random.choice([0, 1, 1, 1, 4, 40]))
        data[span] = random.choice([b"", data[span] * 2, random.randbytes(len(data[span]) or 1)])
    return bytes(data)
