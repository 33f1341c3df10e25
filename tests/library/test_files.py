"""Sample files, exports and diagrams, through the command line."""

import json

import pytest

from touchline.tools.library import Library
from touchline.tools.library.diagrams import draw_automata

CLEAN = """from,to,distance(X),"aim(X, goal)",done
start,walk forward,2.5,0.1,false
walk forward,walk forward,2.5,0.1,false
walk forward,done,0.25,-0.2,false
walk forward,failed,,,true
"""
SAME = {
    "windows": "\ufeff" + CLEAN.replace("\n", "\r\n"),
    "german": CLEAN.replace(",", ";").replace("X; goal", "X, goal").replace(".", ","),
    "tabs": CLEAN.replace(",", "\t").replace('"aim(X\t goal)"', "aim(X,goal)"),
    "title": "Samples from Monday\n\n" + CLEAN.replace("\nwalk", "\n,,,,\n\nwalk"),
    "capitals": CLEAN.upper(),
    "typed": CLEAN.replace('"', "").replace(",", " , ").replace(" ,  ,  , ", ", n/a, NaN, "),
    "indexed": "".join(f"{row or ''},{line},\n" for row, line in enumerate(CLEAN.splitlines())),
}


@pytest.mark.parametrize("variant", SAME)
def test_a_file_as_people_save_it_gives_the_clean_result(train, variant):
    assert train(SAME[variant], library="other") == train(CLEAN)


def test_accents_may_be_stored_apart_from_their_letters(train):
    joined, apart = (CLEAN.replace("walk forward", name) for name in ("t\u00eate", "te\u0302te"))
    assert train(apart, library="other") == train(joined)


def test_json_gives_what_csv_gives(run, train):
    expected = train(CLEAN)
    assert "walk forward -> failed when distance(X) is missing" in expected["rules"]
    assert train(json.dumps(run("library", "samples", "go to")), "go to.json", library="other") == expected


@pytest.mark.parametrize(
    ("content", "message"),
    [
        ("", "needs a header row"),
        (CLEAN.splitlines()[0], "no samples"),
        (CLEAN.replace("0.25", "2 ft"), "line 4: '2 ft' under 'distance(X)' must be a plain number"),
        (CLEAN.replace("0.25", "0,25"), "line 4: 6 cells for 5 columns"),
        (CLEAN.replace("start", ""), "line 2: the 'from' state is empty"),
        (
            CLEAN.replace("done\n", "distance(X)\n", 1).replace("false", "1").replace("true", "1"),
            "comes twice",
        ),
    ],
)
def test_a_bad_file_is_explained_and_changes_nothing(run, train, content, message):
    train(CLEAN)
    before = run("library", "show", "go to")
    assert message in train(content, fails=True)
    assert run("library", "show", "go to") == before


def test_a_json_file_is_read_against_its_features_too(train):
    def file(state, bearing):
        features = [{"name": "game state", "kind": "category"}, {"name": "bearing(X)", "kind": "angle"}]
        rows = [("ready", 0, "stand"), (state, bearing, "done")]
        samples = [{"from": "start", "values": values, "to": to} for *values, to in rows]
        return json.dumps({"features": features, "samples": samples})

    rule = "start -> done when game state is playing and bearing(X) is known"
    assert rule in train(file("Playing", 0), "a.json")["rules"]
    assert "samples[1]: '30.0' under 'bearing(X)'" in train(file("playing", 30), "a.json", fails=True)


def test_training_again_follows_the_edited_file_and_can_be_undone(run, train):
    assert train(CLEAN) == train(CLEAN)
    assert train(CLEAN.replace("0.25", "0.4"))["samples"] == 4
    (rule,) = run("library", "why", "go to", "walk forward", "-v", "distance(X)=0.35", "-v", "done=false")[
        "rules"
    ]
    assert (rule["to"], rule["samples"][0]["values"][0]) == (["done"], 0.4)
    run("library", "undo", "go to")
    assert run("library", "samples", "go to")["samples"][2]["values"][0] == 0.25
    assert "walk forward -> done when distance(X) <= 0.25" in str(run("library", "show", "go to")["rules"])


def test_an_exported_hierarchy_imports_as_the_same_bundle(run, train, tmp_path):
    train(CLEAN)
    train("from,to,done\nstart,go to(ball),no\n", "top.csv")
    file = tmp_path / "all.json"
    assert run("library", "export", file, "top") == {"automata": ["top", "go to"]}
    for library in ("other", "other", "library"):
        assert run("library", "import", file, library=library)["unsaved"] == []
    with Library(tmp_path / "library") as first, Library(tmp_path / "other") as second:
        assert first.bundle("top") == second.bundle("top")
        assert len(first.samples("go to")) == len(second.samples("go to")) == 4
    file.write_text(file.read_text().replace('"distance(X)": 0.25', '"distance(X)": 0.5'))
    assert run("library", "import", file, library="third")["unsaved"] == ["go to"]
    run("library", "import", file)
    assert [each["values"][0] for each in run("library", "samples", "go to")["samples"]].count(0.25) == 0


def test_text_in_a_diagram_stays_text(train, tmp_path):
    train('from,to,sign\nstart,stand,"<b>""];\\N"\nstart,done,plain\n', "signs.csv")
    with Library(tmp_path / "library") as library:
        source = draw_automata(library, ["signs"]).source
    assert r'[label="sign is <b>\"];\\N"]' in source


@pytest.mark.parametrize(("suffix", "mark"), [("svg", b"<svg"), ("png", b"PNG"), ("pdf", b"%PDF")])
def test_a_diagram_needs_no_other_program(train, run, tmp_path, monkeypatch, suffix, mark):
    monkeypatch.setenv("PATH", "")
    train(CLEAN, "walk.csv")
    run("library", "export", tmp_path / f"walk.{suffix}")
    assert mark in (tmp_path / f"walk.{suffix}").read_bytes()


def test_an_imported_child_does_not_count_as_retrained(run, train, tmp_path):
    train(CLEAN)
    train("from,to,done\nstart,go to(ball),false\ngo to(ball),done,true\n", "top.csv")
    run("library", "export", tmp_path / "top.json", "top")
    run("library", "import", tmp_path / "top.json", library="other")
    with Library(tmp_path / "other") as library:
        assert "retrained child" not in [finding.kind for finding in library.check("top")]
