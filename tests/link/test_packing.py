"""What is kept of a packed map never shows in what is read from it."""

from random import Random

import msgpack

from touchline.runtime.data.packing import PartsPacker, joined, make_pack


def test_a_map_reads_as_it_is_now_whichever_parts_changed():
    chance, keys = Random(0), [f"key {number}" for number in range(33)]
    packer, entries, followed, known = PartsPacker(), dict.fromkeys(keys), {}, ()
    for _ in range(200):
        entries[chance.choice(keys)] = chance.choice([None, 2, 0.5, "a", [3, "b"], {"c": [chance.random()]}])
        parts = [{key: entries[key] for key in part} for part in (keys[:15], keys[15:18], keys[18:])]
        changing, steady = packer.pack(parts[0], tuple(parts[1:]))
        assert msgpack.unpackb(joined(changing, steady)) == entries
        if chance.random() < 0.5:
            followed, known = followed | msgpack.unpackb(joined(changing, steady, known)), steady
            assert followed == entries


def test_text_that_is_not_unicode_is_mended_and_leaves_nothing_behind():
    pack = make_pack()
    assert msgpack.unpackb(pack(["a", {"b": "c\udc80"}, range(2)])) == ["a", {"b": "c?"}, "range(0, 2)"]
    assert msgpack.unpackb(pack("d")) == "d"
