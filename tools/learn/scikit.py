"""A fitted scikit-learn decision tree as touchline's nodes. scikit-learn itself is not imported."""

from collections.abc import Sequence
from math import inf, nextafter
from typing import Any

from touchline.runtime.automata.bundle import FeatureSpec, Node
from touchline.runtime.automata.offer import CATEGORY
from touchline.runtime.errors import TouchlineError
from touchline.tools.learn.samples import Sample


def _exact_limit(threshold: float) -> float:
    """The largest value that passes, given that scikit-learn rounds values to float32 before it compares."""
    import numpy as np  # a model is often used without it

    below = np.float32(threshold)
    if float(below) > threshold:
        below = np.nextafter(below, np.float32(-inf))
    middle = (float(below) + float(np.nextafter(below, np.float32(inf)))) / 2
    return middle if np.float32(middle) == below else nextafter(middle, -inf)


def columns_of(classifier: Any, features: Sequence[FeatureSpec]) -> list[int]:
    """The feature that each of a classifier's columns holds."""
    if not hasattr(classifier, "classes_") or getattr(classifier, "n_outputs_", 1) != 1:
        raise TouchlineError("it must be a fitted scikit-learn classifier with one output")
    names = [feature["name"] for feature in features]
    columns = list(getattr(classifier, "feature_names_in_", names))
    if getattr(classifier, "n_features_in_", len(columns)) != len(columns) or not set(columns) <= set(names):
        raise TouchlineError(f"the classifier must be fitted on the features {', '.join(names)}")
    return list(map(names.index, columns))


def convert_tree(classifier: Any, features: Sequence[FeatureSpec], samples: Sequence[Sample]) -> list[Node]:
    columns = columns_of(classifier, features)
    tree, classes = classifier.tree_, classifier.classes_.tolist()
    nodes: list[Node] = []
    for place in range(tree.node_count):
        yes, no = int(tree.children_left[place]), int(tree.children_right[place])
        if yes < 0:
            nodes.append({"to": classes[int(tree.value[place][0].argmax())]})
            continue
        feature, threshold = columns[tree.feature[place]], float(tree.threshold[place])
        node: Node = {"feature": feature, "missing": yes if tree.missing_go_to_left[place] else no}
        if features[feature]["kind"] == CATEGORY:
            shown: dict[Any, None] = dict.fromkeys([False, True, *(each.values[feature] for each in samples)])
            if any(isinstance(category, str) for category in shown):
                raise TouchlineError(
                    f"the classifier tests '{features[feature]['name']}', whose categories are not numbers"
                )
            cases = [[each, yes if each <= threshold else no] for each in shown if each is not None]
            nodes.append(node | {"cases": cases, "no": no})
        elif threshold == inf:
            nodes.append(node | {"yes": yes})
        else:
            nodes.append(node | {"at_most": _exact_limit(threshold), "yes": yes, "no": no})
    return nodes
